"""The report's sections: each turns tables into sentences, figures and readable tables."""
