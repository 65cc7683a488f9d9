// Package parquet lets labtest.Load read .parquet files, the form in which
// Hugging Face serves datasets. Import it for that effect alone:
//
//	import _ "github.com/golabtest/go-labtest/contrib/parquet"
//
// A file then loads as its rows would from JSON Lines, and the line in a message
// is the number of the row. Lists, structs and maps keep their shape. Dates and
// times are ISO 8601 text, with a Z if the file says that they are in UTC. An
// image or a PDF fills a media.File, and other binary data is base64.
//
// A file may unpack to 1 GiB, and hold 50 million values nested 100 deep.
package parquet
