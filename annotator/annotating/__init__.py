"""Reading passages: every write of experts' work, their help, their queue and the annotation page."""
