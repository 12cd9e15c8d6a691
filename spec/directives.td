// Everything that crates/directives is generated from.

include "base.td"
include "openmp_clauses.td"
include "openmp_directives.td"
include "openmp_compounds.td"
include "openacc.td"
