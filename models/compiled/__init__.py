"""What the models' hot loops are compiled with."""
