package parquet

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/golabtest/go-labtest/labtest/media"
)

const localTime = "2006-01-02T15:04:05.999999999"

// appendScalar appends v as JSON, with the meaning that its annotation gives it.
func appendScalar(b []byte, logical format.LogicalTypeValue, v parquet.Value) []byte {
	switch t := logical.(type) {
	case *format.DateType:
		return appendText(b, time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly))
	case *format.TimeType:
		return appendText(b, instant(v.Int64(), t.Unit).Format("15:04:05.999999999"))
	case *format.TimestampType:
		if t.IsAdjustedToUTC {
			return appendText(b, instant(v.Int64(), t.Unit).Format(time.RFC3339Nano))
		}
		return appendText(b, instant(v.Int64(), t.Unit).Format(localTime))
	case *format.DecimalType:
		return append(b, decimal(v, t.Scale)...)
	case *format.UUIDType:
		u := v.ByteArray()
		return fmt.Appendf(b, `"%x-%x-%x-%x-%x"`, u[:4], u[4:6], u[6:8], u[8:10], u[10:])
	case *format.IntType:
		if !t.IsSigned && t.BitWidth == 64 {
			return strconv.AppendUint(b, v.Uint64(), 10)
		} else if !t.IsSigned {
			return strconv.AppendUint(b, uint64(v.Uint32()), 10)
		}
	}
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(b, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(b, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(b, v.Int64(), 10)
	case parquet.Int96: // a time, as Spark writes it: nanoseconds, and a Julian day
		const julianEpoch = 2_440_588
		parts := v.Int96()
		day := time.Unix(0, 0).UTC().AddDate(0, 0, int(parts[2])-julianEpoch)
		return appendText(b, day.Add(time.Duration(parts.Int64())).Format(localTime))
	case parquet.Float:
		return appendFloat(b, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(b, v.Double(), 64)
	case parquet.FixedLenByteArray:
		return appendText(b, base64.StdEncoding.EncodeToString(v.ByteArray()))
	}
	return appendText(b, bytesText(v.ByteArray(), logical != nil))
}

func appendText(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text)
	return b
}

// bytesText takes bytes with no annotation for text if they can be: some writers give none.
func bytesText(data []byte, annotated bool) string {
	if !annotated {
		if file, err := media.New(data); err == nil {
			return file.DataURL()
		}
	}
	if utf8.Valid(data) {
		return string(data)
	}
	return base64.StdEncoding.EncodeToString(data)
}

func instant(n int64, unit format.TimeUnit) time.Time {
	perSecond := int64(time.Second / unit.Value.Duration())
	return time.Unix(n/perSecond, n%perSecond*int64(unit.Value.Duration())).UTC()
}

func decimal(v parquet.Value, scale int32) string {
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default: // two's complement
		data := v.ByteArray()
		if n.SetBytes(data); len(data) > 0 && data[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
	}
	const mostDigits = 76 // of Arrow's widest decimal
	if scale < 0 || scale > mostDigits {
		return fmt.Sprintf("%ve%d", n, -int64(scale))
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(n, unit).FloatString(int(scale))
}

// appendFloat takes NaN for a gap, as it is in a data frame.
func appendFloat(b []byte, x float64, bits int) []byte {
	switch {
	case math.IsNaN(x):
		return append(b, "null"...)
	case math.IsInf(x, 1):
		return appendText(b, "Infinity")
	case math.IsInf(x, -1):
		return appendText(b, "-Infinity")
	}
	return jsontext.AppendFloat(b, x, bits)
}
