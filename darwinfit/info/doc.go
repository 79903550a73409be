// Package info measures information, in nats: entropy, Kullback–Leibler
// divergence and Fisher information, in general and for the Darwinian model.
//
// Each KL function takes p and then q, and returns the mean under p of ln(p/q).
//
// Estimates from samples suit up to about five dimensions.
package info
