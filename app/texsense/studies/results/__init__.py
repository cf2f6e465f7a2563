"""What comes out of a study or an import: statistics, snapshots, exports and reports."""
