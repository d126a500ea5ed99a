"""The study, the consistency lab and the downloader."""
