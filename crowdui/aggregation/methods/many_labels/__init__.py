"""The skill model for many labels, where a confusion matrix for each worker would be nearly empty."""
