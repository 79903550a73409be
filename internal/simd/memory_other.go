//go:build !unix && !windows

package simd

import "errors"

func mapExecutable([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmap([]byte) {}
