"""The only importer of the core: adapts inputs and runs the work in chunks."""
