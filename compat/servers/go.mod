module github.com/golabtest/go-labtest/compat/servers

go 1.26.0

replace github.com/golabtest/go-labtest => ../..
