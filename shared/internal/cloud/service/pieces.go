package service

import (
	"context"
	"errors"
	"strconv"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// A request to Lambda may have 6 MB, so a browser sends a larger file in pieces. They
// are kept by the team and their number, which bounds what a team can leave behind.
const (
	PieceBytes = 4 << 20
	MaxPieces  = 32
)

func (m Member) pieceKey(n int) string {
	return bucket.Work + "uploads/" + m.Name + "/" + strconv.Itoa(n)
}

// ErrTooLarge refuses a file that does not fit in the pieces.
var ErrTooLarge = problem.Errorf(problem.TooLarge, "the file is over %d MiB; zip it, or send it with `tula submit`", MaxPieces*PieceBytes>>20)

// PutPiece stores piece n of a file, counted from 0, and returns its SHA-256.
func (m Member) PutPiece(ctx context.Context, n int, data []byte) (string, error) {
	if n < 0 || n >= MaxPieces || len(data) > PieceBytes {
		return "", ErrTooLarge
	}
	return hash(data), m.service.Bucket.Put(ctx, m.pieceKey(n), binary(data))
}

// TakePieces joins the pieces that have these hashes, and deletes them.
func (m Member) TakePieces(ctx context.Context, hashes []string) ([]byte, error) {
	if len(hashes) > MaxPieces {
		return nil, ErrTooLarge
	}
	whole := make([]byte, 0, len(hashes)*PieceBytes)
	var pieces []bucket.Object
	for n, want := range hashes {
		piece, data, err := m.service.Bucket.Read(ctx, m.pieceKey(n))
		if err != nil && !errors.Is(err, bucket.ErrMissing) && !bucket.Unreadable(err) {
			return nil, err
		}
		if hash(data) != want {
			return nil, problem.Errorf(problem.BadRequest, "the file did not arrive whole, perhaps because the team sent another large file at the same time; send it again")
		}
		whole, pieces = append(whole, data...), append(pieces, piece)
	}
	return whole, m.service.Bucket.Delete(ctx, pieces...)
}
