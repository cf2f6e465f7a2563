from playwright.sync_api import expect


def test_a_route_shows_its_recorded_call_for_this_server(page, server):
    page.goto("/docs")
    route = page.locator(".route", has=page.get_by_text("/statistics/agreement", exact=True))
    route.locator("summary").click()
    command, answer = route.locator(".example pre").nth(0), route.locator(".example pre").nth(1)
    expect(command).to_contain_text(f"curl '{server.url}/statistics/agreement?study=pilot'")
    expect(answer).to_contain_text('"kendall_w"')
    expect(route.locator(".callers")).to_contain_text("A full token")
    expect(
        route.get_by_role("rowheader", name="attributes.KEY.kendall_w", exact=True)
    ).to_be_visible()
