"""The annotation page: what it is given, what it asks for, and the changes that it sends."""
