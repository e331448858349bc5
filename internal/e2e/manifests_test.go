//go:build unix

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/internal/proctest"
)

// object is as much of a Kubernetes object as starting its programs needs.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Template struct{ Spec podSpec }
	}
}

type reference struct{ Name, Key, SecretName string }

type probe struct {
	HTTPGet                         struct{ Path, Port string }
	PeriodSeconds, FailureThreshold int
}

type podSpec struct {
	TerminationGracePeriodSeconds int
	Volumes                       []struct {
		Name              string
		Secret, ConfigMap reference
	}
	Containers []struct {
		Command, Args []string
		EnvFrom       []struct{ ConfigMapRef reference }
		Env           []struct {
			Name, Value string
			ValueFrom   struct {
				FieldRef     *struct{}
				SecretKeyRef reference
			}
		}
		Ports []struct {
			Name          string
			ContainerPort int
		}
		VolumeMounts                                []struct{ Name, MountPath string }
		StartupProbe, LivenessProbe, ReadinessProbe probe
	}
}

// kubelet starts what the rendered manifests describe as processes, with only addresses and paths replaced.
type kubelet struct {
	t       *testing.T
	objects map[string]object // by kind/name
	// addresses are pairs of what the manifests say and what stands for it here.
	addresses []string
}

func render(t *testing.T, overlay string) *kubelet {
	kubectl, root, file := proctest.Need(t, "kubectl"), proctest.Root(t), filepath.Join(t.TempDir(), "all.yaml")
	check(t, os.WriteFile(file, []byte(run(t, root, kubectl, "kustomize", overlay)+run(t, root, "deploy/k8s/make-secrets")), 0o600))
	k := &kubelet{t: t, objects: map[string]object{}}
	for stream := json.NewDecoder(strings.NewReader(run(t, root, kubectl, "annotate", "--local", "-f", file, "-o", "json", "read=yes"))); stream.More(); {
		var o object
		check(t, stream.Decode(&o))
		for key, value := range o.Data {
			if o.Kind == "Secret" {
				decoded, err := base64.StdEncoding.DecodeString(value)
				check(t, err)
				o.Data[key] = string(decoded)
			}
		}
		k.objects[o.Kind+"/"+o.Metadata.Name] = o
	}
	return k
}

func (k *kubelet) data(kind, name string) map[string]string {
	o, found := k.objects[kind+"/"+name]
	if !found {
		k.t.Fatalf("there is no %s %q", kind, name)
	}
	return o.Data
}

// pod is a process, and the addresses of its ports by name.
type pod struct {
	*proctest.Process
	spec  podSpec
	ports map[string]string
}

// ports chooses the addresses of a Pod that is yet to start.
func (k *kubelet) ports(workload string) map[string]string {
	ports := map[string]string{}
	for _, port := range k.objects[workload].Spec.Template.Spec.Containers[0].Ports {
		ports[port.Name] = porttest.Address(k.t, "127.0.0.1")
	}
	return ports
}

func (k *kubelet) launch(workload, name string, ports map[string]string) *pod {
	t, spec := k.t, k.objects[workload].Spec.Template.Spec
	container, pairs, folders := spec.Containers[0], slices.Clone(k.addresses), map[string]string{}
	for _, port := range container.Ports {
		pairs = append(pairs, fmt.Sprint(":", port.ContainerPort), ports[port.Name])
	}
	for _, mount := range container.VolumeMounts {
		folders[mount.Name] = t.TempDir()
		pairs = append(pairs, mount.MountPath, folders[mount.Name])
	}
	local := strings.NewReplacer(pairs...).Replace
	for _, volume := range spec.Volumes {
		kind, source := "Secret", volume.Secret.SecretName
		if source == "" {
			kind, source = "ConfigMap", volume.ConfigMap.Name
		}
		for file, text := range k.data(kind, source) {
			if kind == "ConfigMap" {
				text = local(text)
			}
			check(t, os.WriteFile(filepath.Join(folders[volume.Name], file), []byte(text), 0o600))
		}
	}

	env := map[string]string{}
	expand := func(text string) string {
		for name, value := range env {
			text = strings.ReplaceAll(text, "$("+name+")", value)
		}
		return local(text)
	}
	for _, from := range container.EnvFrom {
		maps.Copy(env, k.data("ConfigMap", from.ConfigMapRef.Name))
	}
	for _, variable := range container.Env {
		switch secret := variable.ValueFrom.SecretKeyRef; {
		case variable.ValueFrom.FieldRef != nil:
			env[variable.Name] = name
		case secret.Name != "":
			env[variable.Name] = k.data("Secret", secret.Name)[secret.Key]
		default:
			env[variable.Name] = expand(variable.Value)
		}
	}
	p := &pod{Process: proctest.New(t, name, proctest.Program(t, filepath.Base(container.Command[0]))), spec: spec, ports: ports}
	for _, arg := range container.Args {
		p.Command = append(p.Command, expand(arg))
	}
	for name, value := range env {
		p.Env = append(p.Env, name+"="+local(value))
	}
	p.Launch()
	return p
}

func (p *pod) url(of probe) string { return "http://" + p.ports[of.HTTPGet.Port] + of.HTTPGet.Path }

func (p *pod) awaitProbes() *pod {
	container := p.spec.Containers[0]
	for _, next := range []probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		p.Probe = p.url(next)
		p.AwaitReady()
	}
	return p
}
