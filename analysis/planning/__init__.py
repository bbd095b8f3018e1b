"""Power analysis for any task: what is asked, running the simulations, and the page."""
