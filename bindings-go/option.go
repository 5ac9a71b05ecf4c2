package hookseal

import "time"

// An Option says more about one request. One that is given a zero value changes nothing.
type Option struct {
	name, value string
	time        time.Time
}

// At gives the time at which the request arrived, or is signed, in place of the clock.
func At(t time.Time) Option {
	return Option{time: t}
}

// URL gives the public URL that the sender calls, for a provider that signs it.
func URL(url string) Option {
	return Option{name: "url", value: url}
}

// Method gives the HTTP method, for a provider that signs it. The default is POST.
func Method(method string) Option {
	return Option{name: "method", value: method}
}

// ID gives [Signer.Sign] the event's id, in place of a new one. Keep it the same on every retry.
func ID(id string) Option {
	return Option{name: "id", value: id}
}

// SignedHeader gives [Signer.Sign] the value of a header that a scheme signs as {header:Name}.
func SignedHeader(name, value string) Option {
	return Option{name: "header:" + name, value: value}
}

// unixTime is the last time among the options, or else the clock's.
func unixTime(options []Option) int64 {
	for i := len(options) - 1; i >= 0; i-- {
		if !options[i].time.IsZero() {
			return options[i].time.Unix()
		}
	}
	return time.Now().Unix()
}
