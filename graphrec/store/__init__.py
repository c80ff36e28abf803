"""Where a graph and its fitted model live: in memory, in a file, or in Neo4j."""
