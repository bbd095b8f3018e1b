"""What every task's report is made with: the page, its words and the figures' style."""
