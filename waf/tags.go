//go:build !(no_fs_access && coraza.disabled_operators.inspectFile && coraza.disabled_operators.rbl && coraza.disabled_operators.geoLookup && coraza.disabled_operators.validateSchema)

package main

// Without these tags, a tenant's rule could run a program. So the build fails.
var _ = use_the_script_run_go_which_sets_the_build_tags
