package format

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// The library allocates whatever a file says that it needs, and unpacks a page to its
// end whatever size it stated. These checks run first, and hold no more than one page.
// A length that points outside its page panics, which parseParquet reports as damage.

func (p *parquetFile) checkFooter() error {
	const mostBytes = 16 << 20
	var tail [8]byte
	if _, err := p.data.ReadAt(tail[:], p.data.Size()-8); err != nil || string(tail[4:]) != "PAR1" {
		return errDamaged
	}
	if size := int64(binary.LittleEndian.Uint32(tail[:])); size > mostBytes && size < p.data.Size() {
		return problem.Errorf(problem.TooLarge, "%s is over the limit of 16 MiB for its list of columns and row groups; write it with larger row groups", p.in.Name)
	}
	return nil
}

// checkPages counts a column's unpacked bytes and values against the limits.
func (p *parquetFile) checkPages(leaf *parquet.Column) error {
	for _, group := range p.file.Metadata().RowGroups {
		chunk := group.Columns[leaf.Index()].MetaData
		if chunk.Codec == meta.Lz4 || chunk.Codec == meta.LZO {
			return problem.Errorf(problem.BadFormat, "%s is compressed with Parquet's old %s codec, which is not read; "+
				"write it again with Snappy, Zstandard, gzip or LZ4_RAW", p.in.Name, chunk.Codec)
		}
		start := chunk.DataPageOffset
		if chunk.DictionaryPageOffset != 0 {
			start = chunk.DictionaryPageOffset
		}
		if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > p.data.Size()-start {
			return errDamaged
		}
		pages := bufio.NewReader(ContextReader(p.in.ctx, io.NewSectionReader(p.data, start, chunk.TotalCompressedSize)))
		for {
			if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
				break
			}
			var header meta.PageHeader
			if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)).Decode(&header); err != nil {
				return err
			}
			if int64(header.CompressedPageSize) > chunk.TotalCompressedSize {
				return errDamaged
			}
			if err := p.checkPage(leaf, header, chunk.Codec, pages); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parquetFile) checkPage(leaf *parquet.Column, header meta.PageHeader, codec meta.CompressionCodec, pages io.Reader) error {
	v2 := header.DataPageHeaderV2.V
	counts := []int32{header.DataPageHeader.V.NumValues, header.DictionaryPageHeader.V.NumValues, v2.NumValues}
	levels := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	if min(header.CompressedPageSize, header.UncompressedPageSize, slices.Min(counts)) < 0 || levels < 0 || levels > int(header.CompressedPageSize) {
		return errDamaged
	}
	values := int(slices.Max(counts))
	// Each value costs memory, however few bytes a run of them is stored in. So does each page.
	if err := p.in.charge(int(max(header.UncompressedPageSize, header.CompressedPageSize)) + valueCost*(values+128)); err != nil {
		return err
	}
	page := make([]byte, header.CompressedPageSize)
	if _, err := io.ReadFull(pages, page); err != nil {
		return err
	}
	data := page[levels:]
	if (!v2.IsCompressed.Valid || v2.IsCompressed.V) && len(data) > 0 {
		var err error
		if data, err = unpack(codec, data, int(header.UncompressedPageSize)); err != nil {
			return errDamaged
		}
	}
	encoding := v2.Encoding
	runs := [][]byte{page[:v2.RepetitionLevelsByteLength], page[v2.RepetitionLevelsByteLength:levels]}
	switch header.Type {
	case meta.DataPage:
		encoding = header.DataPageHeader.V.Encoding
		for i, deepest := range []int{leaf.MaxRepetitionLevel(), leaf.MaxDefinitionLevel()} {
			if deepest > 0 {
				runs[i], data = cutCounted(data)
			}
		}
	case meta.DictionaryPage:
		return nil
	}
	if !runsFit(runs[0], bits.Len(uint(leaf.MaxRepetitionLevel())), values) || !runsFit(runs[1], bits.Len(uint(leaf.MaxDefinitionLevel())), values) {
		return errDamaged
	}
	return p.checkValues(encoding, data, values)
}

// cutCounted splits off the bytes that a length of four bytes announces.
func cutCounted(data []byte) (counted, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

// checkValues refuses encoded values that would unpack to more than their page states.
func (p *parquetFile) checkValues(encoding meta.Encoding, data []byte, values int) error {
	fits := true
	switch {
	case len(data) == 0:
	case encoding == meta.RLE:
		runs, _ := cutCounted(data)
		fits = runsFit(runs, 1, values)
	case encoding == meta.RLEDictionary || encoding == meta.PlainDictionary: //nolint:staticcheck // Older writers use it.
		fits = runsFit(data[1:], int(data[0]), values)
	case encoding == meta.DeltaBinaryPacked || encoding == meta.DeltaLengthByteArray:
		_, fits = afterDeltas(data, values)
	case encoding == meta.DeltaByteArray:
		// Each value may repeat the start of the one before, so the lengths of those starts are charged.
		suffixes, prefixesFit := afterDeltas(data, values)
		if _, fits = afterDeltas(suffixes, values); !fits || !prefixesFit {
			return errDamaged
		}
		lengths, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
		for i := 0; i < len(lengths) && err == nil; i++ {
			err = p.in.charge(max(0, int(lengths[i])))
		}
		return err
	}
	if !fits {
		return errDamaged
	}
	return nil
}

// runsFit reports whether runs of numbers, each of width bits, hold about as many as stated at most.
func runsFit(runs []byte, width, stated int) bool {
	const padding = 1 << 10 // Writers fill up their last run.
	for left := stated + padding; len(runs) > 0; {
		header, n := binary.Uvarint(runs)
		count, size := int(min(header>>1, math.MaxInt32)), (width+7)/8
		if header&1 == 1 {
			count, size = 8*count, width*count
		} else if count == 0 {
			size = 0
		}
		if left -= count; n <= 0 || left < 0 {
			return false
		}
		runs = runs[min(len(runs), n+size):]
	}
	return true
}

// afterDeltas returns what follows a list of numbers in the delta encoding, and whether it holds as many as stated at most.
func afterDeltas(data []byte, stated int) (rest []byte, fits bool) {
	number := func() int {
		value, n := binary.Uvarint(data)
		data = data[max(n, 0):]
		return int(min(value, math.MaxInt32))
	}
	blockSize, miniBlocks, count, _ := number(), number(), number(), number()
	if count > stated || miniBlocks == 0 || blockSize < miniBlocks {
		return nil, count == 0
	}
	for left := count - 1; left > 0 && len(data) > 0; {
		number()
		widths := data[:min(miniBlocks, len(data))]
		data = data[len(widths):]
		for i := 0; i < len(widths) && left > 0; i++ {
			data = data[min(len(data), blockSize/miniBlocks*int(widths[i])/8):]
			left -= blockSize / miniBlocks
		}
	}
	return data, true
}

// unpack returns a page's bytes, unless they are more than size.
func unpack(codec meta.CompressionCodec, packed []byte, size int) ([]byte, error) {
	var stream io.Reader
	var err error
	switch codec {
	case meta.Uncompressed:
		return packed, nil
	case meta.Snappy:
		if stated, _ := binary.Uvarint(packed); stated > uint64(size) {
			return nil, errDamaged
		}
		return parquet.Snappy.Decode(nil, packed)
	case meta.Lz4Raw:
		page := make([]byte, size)
		n, err := lz4.UncompressBlock(packed, page)
		return page[:n], err
	case meta.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(packed))
	case meta.Brotli:
		stream = brotli.NewReader(bytes.NewReader(packed))
	case meta.Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err == nil {
			defer decoder.Close()
		}
		stream = decoder
	default:
		err = errDamaged
	}
	if err != nil {
		return nil, err
	}
	page := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead+1))
	if _, err = page.ReadFrom(io.LimitReader(stream, int64(size)+1)); page.Len() > size {
		err = errDamaged
	}
	return page.Bytes(), err
}
