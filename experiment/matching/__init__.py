"""The matching task: which of two objects is the one under the cloth?"""
