package record

import "sync"

// A file is stored once, with the first run that has it. Each later run of the same
// comparison in a stream, or of the same JSON report, names it without its data.

// SentFiles is the files whose data has been stored. The zero value holds none.
type SentFiles struct{ hashes sync.Map }

// Once returns the file whole the first time, and without its data after that.
func (s *SentFiles) Once(f File) File {
	if _, sent := s.hashes.LoadOrStore(f.SHA256, true); sent {
		f.Data = nil
	}
	return f
}

// ShareMedia gives every file of the runs its data, once they have all been read.
func ShareMedia(runs []*Run) {
	data := map[string][]byte{}
	for _, r := range runs {
		for _, f := range r.Media {
			if len(f.Data) > 0 {
				data[f.SHA256] = f.Data
			}
		}
	}
	for _, r := range runs {
		for i := range r.Media {
			r.Media[i].Data = data[r.Media[i].SHA256]
		}
	}
}
