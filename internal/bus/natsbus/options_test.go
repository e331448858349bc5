package natsbus_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natstest"
)

// sure is for the steps of a set-up that cannot fail.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func parse(t *testing.T, args ...string) (options natsbus.Options) {
	flags := flag.NewFlagSet("test", flag.ContinueOnError)
	options.Register(flags)
	must(t, flags.Parse(args))
	return options
}

func TestURLThatDoesNotParseIsNotQuoted(t *testing.T) {
	for _, url := range []string{
		"", "nats://", "nats://ada:hunter2", "nats://ada:hunter%2@127.0.0.1:1", "nats://ada:hun ter2@127.0.0.1:1",
		// An unescaped delimiter makes the user and the start of the password look like a host and port.
		"nats://127.0.0.1:1/hunter2@127.0.0.1:1", "nats://127.0.0.1:1?hunter2@127.0.0.1:1",
		"nats://127.0.0.1:1#hunter2@127.0.0.1:1", "nats://127.0.0.1:1,hunter2@127.0.0.1:1",
	} {
		wantLine(t, dialError(natsbus.Options{URL: url}), "--nats is not a valid URL")
	}
}

func TestWrongPasswordIsNamedAndNotShown(t *testing.T) {
	s := natstest.New(t)
	s.Options.Username, s.Options.Password = "ada", password
	s.Start()
	wantLine(t, dialError(natsbus.Options{URL: "ada:hunter3@" + s.Host()}), "refused the credentials")
	wantLine(t, dialError(natsbus.Options{URL: s.Host()}), "refused the credentials")
	must(t, dialError(natsbus.Options{URL: "ada:" + password + "@" + s.Host()}))
}

func TestCredentialsFileOpensItsAccount(t *testing.T) {
	operator, accounts := sure(nkeys.CreateOperator()), &server.MemAccResolver{}
	newAccount := func(disk int64) (id, creds string) {
		account, user := sure(nkeys.CreateAccount()), sure(nkeys.CreateUser())
		claims := jwt.NewAccountClaims(sure(account.PublicKey()))
		claims.Limits.DiskStorage = disk
		must(t, accounts.Store(claims.Subject, sure(claims.Encode(operator))))
		token := sure(jwt.NewUserClaims(sure(user.PublicKey())).Encode(account))
		return claims.Subject, file(t, sure(jwt.FormatUserConfig(token, sure(user.Seed()))))
	}
	s := natstest.New(t)
	s.Options.TrustedKeys, s.Options.AccountResolver = []string{sure(operator.PublicKey())}, accounts
	s.Options.SystemAccount, _ = newAccount(0)
	_, withJetStream := newAccount(jwt.NoLimit)
	_, without := newAccount(0)
	with := func(creds string) natsbus.Options { return parse(t, "--nats", s.Host(), "--nats-creds", creds) }
	s.Start()

	members(t, dial(t, with(withJetStream), &logLines{}))
	_, _, err := dial(t, with(without), &logLines{}).Buckets(t.Context(), "test")
	wantLine(t, err, "has no JetStream", "this account")
	wantLine(t, dialError(with("")), "refused the credentials")
	wantLine(t, dialError(with(withJetStream+"x")), "cannot read --nats-creds", withJetStream+"x")
	wantLine(t, dialError(with(file(t, []byte(password)))), "--nats-creds")
}

// selfSigned returns the files of a certificate for loopback that is its own authority.
func selfSigned(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = rand.Text()
	encode := func(kind string, data []byte) string {
		return file(t, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
	}
	return encode("CERTIFICATE", sure(x509.CreateCertificate(rand.Reader, template, template, public, private))),
		encode("PRIVATE KEY", sure(x509.MarshalPKCS8PrivateKey(private)))
}

func TestTLSChecksBothEnds(t *testing.T) {
	cert, key := selfSigned(t)
	stranger, strangersKey := selfSigned(t)
	s := natstest.New(t)
	s.Options.TLSConfig = sure(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true}))
	s.Options.TLSTimeout = natstest.Patience.Seconds()
	s.Start()
	with := func(ca, cert, key string) natsbus.Options {
		return parse(t, "--nats", s.Host(), "--nats-ca", ca, "--nats-cert", cert, "--nats-key", key)
	}

	conn := dial(t, with(cert, cert, key), &logLines{})
	if members(t, conn); sure(conn.NATS().TLSConnectionState()).Version < tls.VersionTLS12 {
		t.Error("the connection has no TLS")
	}
	wantLine(t, dialError(with(stranger, cert, key)), "certificate", "--nats-ca")
	wantLine(t, dialError(with("", cert, key)), "certificate", "--nats-ca")
	wantLine(t, dialError(with(cert, "", "")), s.Host())
	wantLine(t, dialError(with(cert, stranger, strangersKey)), s.Host())
	wantLine(t, dialError(with(cert, cert, "")), "go together")
	wantLine(t, dialError(with(cert, cert, strangersKey)), "--nats-cert")
	wantLine(t, dialError(with(key, cert, key)), "--nats-ca")

	plain := natstest.New(t).Start()
	wantLine(t, dialError(natsbus.Options{URL: plain.Host(), CAFile: cert}), "secure connection not available")
}
