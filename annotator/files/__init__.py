"""Writing files safely: the data directory, scratch folders, and writes that outlive a power cut."""
