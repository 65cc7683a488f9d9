// The path puts this module below cmd/labreport, whose internal packages it tests.
module github.com/golabtest/go-labtest/cmd/labreport/compat/browser

go 1.26.0

require (
	github.com/chromedp/cdproto v0.160.1
	github.com/chromedp/chromedp v0.24.0
	github.com/joshdk/go-junit v1.0.0
	github.com/golabtest/go-labtest v0.0.0
	github.com/stretchr/testify v1.12.1
	github.com/yuin/goldmark v1.8.8
)

require (
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/natefinch/atomic v1.0.1 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/text v0.44.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

replace github.com/golabtest/go-labtest => ../..
