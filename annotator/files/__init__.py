"""Writing files safely: the data directory, scratch folders and databases, and writes that outlive a power cut."""
