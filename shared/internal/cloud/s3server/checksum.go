package s3server

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/xml"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// algorithms has S3's checksums by the names that its XML uses.
var algorithms = map[string]func() hash.Hash{
	"CRC32":     func() hash.Hash { return crc32.NewIEEE() },
	"CRC32C":    func() hash.Hash { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) },
	"CRC64NVME": func() hash.Hash { return crc64.New(nvmeTable()) },
	"MD5":       md5.New,
	"SHA1":      sha1.New,
	"SHA256":    sha256.New,
	"SHA512":    sha512.New,
}

// nvmeTable is for NVMe's polynomial, with its bits reversed.
var nvmeTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x9a6c9329ac4bc9b5) })

const checksumPrefix = "X-Amz-Checksum-"

// checksums maps an algorithm to a checksum in base64.
type checksums map[string]string

// algorithmOf returns the algorithm whose checksum a header of that name holds, or "".
func algorithmOf(header string) string {
	name, ok := strings.CutPrefix(http.CanonicalHeaderKey(strings.TrimSpace(header)), checksumPrefix)
	if !ok || slices.Contains([]string{"Algorithm", "Mode", "Type"}, name) {
		return ""
	}
	return strings.ToUpper(name)
}

func checksumsIn(header http.Header) checksums {
	sums := checksums{}
	for name := range header {
		if algorithm := algorithmOf(name); algorithm != "" {
			sums[algorithm] = header.Get(name)
		}
	}
	return sums
}

// headers returns the checksums under their headers' canonical names.
func (c checksums) headers() map[string]string {
	headers := map[string]string{}
	for algorithm, sum := range c {
		headers[http.CanonicalHeaderKey(checksumPrefix+algorithm)] = sum
	}
	return headers
}

func (c checksums) elements() (all []element) {
	for algorithm, sum := range c {
		all = append(all, element{xml.Name{Local: "Checksum" + algorithm}, sum})
	}
	return all
}

// verify compares the checksums that a client sent with those in c.
func (c checksums) verify(sent checksums) error {
	for algorithm, sum := range sent {
		if c[algorithm] != sum {
			return errBadDigest.saying("The %s checksum does not match the bytes that were received. Nothing was stored.", algorithm)
		}
	}
	return nil
}

// hashes computes several checksums of what is written to it, by algorithm.
type hashes map[string]hash.Hash

// add starts to compute a checksum, unless algorithm is empty.
func (h hashes) add(algorithm string) error {
	start, known := algorithms[algorithm]
	if algorithm != "" && !known {
		return errNotImplemented.saying("tula serve cannot verify a %q checksum. Use CRC32, CRC32C, CRC64NVME, MD5, SHA1, SHA256 or SHA512.", algorithm)
	}
	if known {
		h[algorithm] = start()
	}
	return nil
}

func (h hashes) Write(p []byte) (int, error) {
	for _, one := range h {
		one.Write(p)
	}
	return len(p), nil
}

func (h hashes) sums() checksums {
	sums := checksums{}
	for algorithm, one := range h {
		sums[algorithm] = base64.StdEncoding.EncodeToString(one.Sum(nil))
	}
	return sums
}
