"""Text in, linked spans out. Start with `pipeline.py`; `linkers.py` chooses its stages."""
