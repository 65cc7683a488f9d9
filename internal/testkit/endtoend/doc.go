// Package endtoend holds only tests. They use labtest as a user does: from a
// module of its own, through real go test and labreport processes.
package endtoend
