"""Clients for benchmarks.serving. Each stops at its deadline, or when its images run out."""

import random
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import httpx
import numpy as np

_ATTRIBUTES = ("contrast", "roughness", "regularity", "directionality")
_SECONDS_BETWEEN_SEARCHES = 0.01


@dataclass
class Classified:
    images_per_second: float
    median_ms: float
    labels: dict[int, str]


def classify(url, images, *, clients, seconds):
    """Each client sends the next unsent image as soon as it has an answer."""
    unsent = deque(enumerate(images))
    labels, latencies = {}, []
    connections = [httpx.Client(base_url=url, timeout=300, trust_env=False) for _ in range(clients)]
    start = time.perf_counter()

    def send(connection):
        with connection:
            while (sent := time.perf_counter()) < start + seconds and len(unsent) >= clients:
                number, image = unsent.popleft()
                answer = connection.post("/classify", files={"file": ("image.jpg", image)})
                labels[number] = answer.raise_for_status().json()["label"]
                latencies.append(time.perf_counter() - sent)

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(send, connections))
    rate = len(labels) / (time.perf_counter() - start)
    return Classified(rate, 1000 * float(np.median(latencies)), labels)


def search_p95_ms(url, *, seconds):
    rng = random.Random(0)
    latencies = []
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        end = time.perf_counter() + seconds
        while (sent := time.perf_counter()) < end:
            query = {attribute: round(rng.uniform(1, 9), 2) for attribute in _ATTRIBUTES}
            client.get("/retrieve", params=query).raise_for_status()
            latencies.append(time.perf_counter() - sent)
            time.sleep(_SECONDS_BETWEEN_SEARCHES)
    return 1000 * float(np.percentile(latencies, 95))
