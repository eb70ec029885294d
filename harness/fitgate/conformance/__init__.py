"""Hard data for one subject: the probes that kinds share, and the suite that runs them."""
