// This package does not import labtest, so under -v its lines have no marker.
package plain

import "testing"

func TestOrdinary(t *testing.T) {
	t.Run("inner", func(t *testing.T) {
		t.ArtifactDir()
		t.Error("an ordinary fault")
	})
}
