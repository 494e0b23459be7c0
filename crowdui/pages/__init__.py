"""The worker's page, which the server, the bundles and the annotator share."""
