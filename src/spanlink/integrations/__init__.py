"""spanlink within other software: spaCy, and shards on a Dask cluster."""
