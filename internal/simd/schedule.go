package simd

import "slices"

// longKernel is the number of operations from which a kernel is limited by how
// fast its code can be fetched, and not by waiting for results.
const longKernel = 1000

// schedule returns the stores and the values that they need, in the order in which to make them.
//
// That is their own order, which interleaves what is independent. But in a long kernel, a
// value with one use is put off until that use. A sum then stays in a register while its
// terms are added, which saves a gradient a third of its instructions.
func (k *Kernel) schedule() []Value {
	uses, needed := make([]int32, len(k.code)+1), make([]Value, 0, len(k.code))
	for i, in := range slices.Backward(k.code) {
		if uses[i+1] > 0 || in.op == opStore {
			needed = append(needed, Value(i+1))
			for _, v := range in.args {
				uses[v]++
			}
		}
	}
	if slices.Reverse(needed); len(needed) < longKernel {
		return needed
	}
	order, placed := make([]Value, 0, len(needed)), make([]bool, len(uses))
	var place func(Value)
	place = func(v Value) {
		if v == 0 || placed[v] {
			return
		}
		args := k.code[v-1].args
		for _, i := range addendFirst {
			place(args[i])
		}
		order, placed[v] = append(order, v), true
	}
	for _, v := range needed {
		if op := k.code[v-1].op; op == opStore || op != opLoad && uses[v] > 1 {
			place(v)
		}
	}
	return order
}
