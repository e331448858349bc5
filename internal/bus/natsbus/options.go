package natsbus

import (
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/nats-io/nats.go"
)

// Options say where NATS is and how to prove who we are.
type Options struct {
	// URL is one URL, or several with commas between them. It may hold a password, so never log it.
	URL string
	// CredsFile holds a user's JWT and seed.
	CredsFile string
	// CAFile holds the authorities that may sign the server's certificate.
	CAFile string
	// CertFile and KeyFile are the client's certificate and its key.
	CertFile, KeyFile string
	// InProcess is an embedded server, which takes the place of URL.
	InProcess nats.InProcessConnProvider
}

// Register adds the flags that fill the options.
func (o *Options) Register(flags *flag.FlagSet) {
	flags.StringVar(&o.URL, "nats", o.URL, "`URL` of the cluster's NATS, or several with commas between them")
	flags.StringVar(&o.CredsFile, "nats-creds", o.CredsFile, "`FILE` with NATS credentials")
	flags.StringVar(&o.CAFile, "nats-ca", o.CAFile, "`FILE` with the authorities that sign NATS's TLS certificate")
	flags.StringVar(&o.CertFile, "nats-cert", o.CertFile, "`FILE` with a TLS client certificate for NATS")
	flags.StringVar(&o.KeyFile, "nats-key", o.KeyFile, "`FILE` with the key of --nats-cert")
}

// hosts names the servers without their credentials. Its error quotes nothing, because in a URL that
// does not parse, any part may be the password.
func (o Options) hosts() (string, error) {
	if o.InProcess != nil {
		return "the embedded server", nil
	}
	var hosts []string
	for one := range strings.SplitSeq(o.URL, ",") {
		// A comma in a password would make its start pass for a port, and its end for the next user.
		cutPassword := false
		if one = strings.TrimSpace(one); !strings.Contains(one, "://") {
			one, cutPassword = "nats://"+one, len(hosts) > 0 && strings.Contains(one, "@")
		}
		parsed, err := url.Parse(one)
		if err != nil || cutPassword || parsed.Hostname() == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
			return "", errors.New("--nats is not a valid URL: write nats://HOST:PORT, and percent-encode any user name and password")
		}
		hosts = append(hosts, parsed.Host)
	}
	return strings.Join(hosts, ","), nil
}

// identity turns the options into those of the client library.
func (o Options) identity() ([]nats.Option, error) {
	if (o.CertFile == "") != (o.KeyFile == "") {
		return nil, errors.New("--nats-cert and --nats-key go together: give both or neither")
	}
	var options []nats.Option
	for _, file := range []struct {
		flag, path string
		option     nats.Option
	}{
		{"--nats-creds", o.CredsFile, nats.UserCredentials(o.CredsFile)},
		{"--nats-ca", o.CAFile, nats.RootCAs(o.CAFile)},
		{"--nats-cert", o.CertFile, nats.ClientCert(o.CertFile, o.KeyFile)},
	} {
		if file.path == "" {
			continue
		}
		if _, err := os.Stat(file.path); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file.flag, err)
		}
		if err := try(file.option); err != nil {
			return nil, fmt.Errorf("cannot use %s %s: %w", file.flag, file.path, err)
		}
		options = append(options, file.option)
	}
	if o.InProcess != nil {
		options = append(options, nats.InProcessServer(o.InProcess))
	}
	return options, nil
}

// try has the library read an option's files now. In a connection, a fault in one would pass for the server's.
func try(option nats.Option) error {
	var trial nats.Options
	if err := option(&trial); err != nil || trial.SignatureCB == nil {
		return err
	}
	_, err := trial.SignatureCB([]byte("trial"))
	return err
}
