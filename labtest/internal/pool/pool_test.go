package pool_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/golabtest/go-labtest/labtest/internal/pool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// run does n items and returns the error of each that was reported.
func run(ctx context.Context, t *testing.T, n, workers int,
	timeout time.Duration, work func(context.Context, int) error) map[int]error {
	var next atomic.Int64
	var mu sync.Mutex
	ended := map[int]error{}
	pool.Run(ctx, pool.Job[int]{
		Workers: workers, Timeout: timeout, Work: work,
		Next: func() (int, bool) { i := int(next.Add(1)) - 1; return i, i < n },
		Done: func(i int, err error) {
			mu.Lock()
			defer mu.Unlock()
			assert.NotContains(t, ended, i, "reported twice")
			ended[i] = err
		},
	})
	return ended
}

func TestWorkersAreAllUsedAndNeverExceeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ended := run(t.Context(), t, 1000, 16, time.Minute, func(context.Context, int) error {
			time.Sleep(50 * time.Millisecond)
			return nil
		})
		assert.Len(t, ended, 1000)
		assert.Equal(t, 63*50*time.Millisecond, time.Since(start))
	})
}

func TestEachFaultCostsOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plain, stuck := errors.New("plain"), make(chan struct{})
		defer close(stuck)
		ended := run(t.Context(), t, 9, 1, time.Second, func(ctx context.Context, i int) error {
			switch i {
			case 0:
				return plain
			case 1:
				panic("boom")
			case 2:
				runtime.Goexit()
			case 3:
				<-stuck
			case 4:
				<-ctx.Done() // and then claims success
			case 5:
				panic(nil)
			}
			return nil
		})
		require.Len(t, ended, 9)
		assert.Equal(t, plain, ended[0])
		for i, want := range map[int]string{1: "panic: boom", 2: "Goexit", 5: "nil"} {
			var fault *pool.Panic
			require.ErrorAs(t, ended[i], &fault)
			assert.Contains(t, fault.Message, want)
			assert.Contains(t, fault.Stack, "pool_test.go")
		}
		assert.ErrorIs(t, ended[3], context.DeadlineExceeded)
		assert.EqualError(t, ended[4], "timed out after 1s")
		assert.NoError(t, errors.Join(ended[6], ended[7], ended[8]))
	})
}

func TestEndOfContextKeepsFinishedCallsAndDropsStuckOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		stuck := make(chan struct{})
		defer close(stuck)
		ended := run(ctx, t, 100, 2, time.Hour, func(_ context.Context, i int) error {
			if i >= 10 {
				<-stuck
			}
			return nil
		})
		require.Len(t, ended, 12)
		for i, err := range ended {
			assert.Equal(t, i >= 10, errors.Is(err, pool.ErrStopped), "item %d", i)
		}
	})
}

func TestContextOfACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type key struct{}
		var kept []context.Context
		run(context.WithValue(t.Context(), key{}, 7), t, 2, 1, time.Second, func(ctx context.Context, i int) error {
			kept = append(kept, ctx)
			deadline, _ := ctx.Deadline()
			assert.Equal(t, time.Second, time.Until(deadline))
			assert.Equal(t, 7, ctx.Value(key{}))
			assert.NoError(t, ctx.Err())
			if i == 1 {
				child, cancel := context.WithCancel(ctx)
				defer cancel()
				<-child.Done()
				assert.ErrorIs(t, child.Err(), context.DeadlineExceeded)
			}
			return nil
		})
		assert.ErrorIs(t, kept[0].Err(), context.Canceled)
		<-kept[0].Done()
	})
}

func TestTimeoutsRacingWithReturnsReportEachItemOnce(t *testing.T) {
	ended := run(t.Context(), t, 2000, 32, 200*time.Microsecond, func(_ context.Context, i int) error {
		time.Sleep(time.Duration(i%8) * 50 * time.Microsecond)
		return nil
	})
	assert.Len(t, ended, 2000)
}
