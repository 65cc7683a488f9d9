//go:build live

package bot

import (
	"testing"

	"github.com/stretchr/testify/suite"
)

type shop struct{ suite.Suite }

func (s *shop) TestEvalInSuite() { helper(s.T(), 0) }

func (s *shop) TestPlainInSuite() { s.T().Skip() }

func TestSuite(t *testing.T) { suite.Run(t, new(shop)) }
