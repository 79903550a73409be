package expr

import (
	"bytes"
	"hash/crc32"
	"slices"
	"unsafe"
)

// pool numbers slices by their contents, so that equal ones make equal nodes.
type pool[T float64 | int32] struct {
	items  [][]T
	byHash map[uint32][]int32
	size   int // the items' total length
}

// add returns the number of the slice that equals s. It keeps a copy of s if
// there is none.
func (p *pool[T]) add(s []T) int32 {
	hash := crc32.ChecksumIEEE(bytesOf(s))
	for _, k := range p.byHash[hash] {
		if bytes.Equal(bytesOf(p.items[k]), bytesOf(s)) {
			return k
		}
	}
	if p.byHash == nil {
		p.byHash = map[uint32][]int32{}
	}
	k := int32(len(p.items))
	p.items, p.size = append(p.items, slices.Clone(s)), p.size+len(s)
	p.byHash[hash] = append(p.byHash[hash], k)
	return k
}

// bytesOf lets slices be compared bit for bit, so that NaN equals NaN.
func bytesOf[T float64 | int32](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

func isUniform[T comparable](s []T) bool {
	return !slices.ContainsFunc(s, func(v T) bool { return v != s[0] })
}
