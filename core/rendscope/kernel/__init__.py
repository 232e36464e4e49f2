"""Everything that runs inside OpenCASCADE. Others reach it through `process.call`, so that a crash costs one file."""
