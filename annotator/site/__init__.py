"""The site as a whole: its home page and menus, the sample corpus, the server and backups."""
