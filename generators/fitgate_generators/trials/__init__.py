"""Trial replicates: the declared draws, pushed to values too rare for a sample to hold.

This is importance sampling. Each trial has a weight, the chance of the event that it stands for.
"""
