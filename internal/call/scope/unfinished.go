package scope

import "sync/atomic"

// Unfinished counts the runs of this process that left a case unscored, for
// whatever reason. If it has grown, a file that went unused may still be needed.
var Unfinished atomic.Int64
