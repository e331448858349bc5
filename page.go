package waystone

import (
	"io/fs"
	"testing/fstest"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/waystone-engine/waystone/client/ts/bundle"
)

// Page makes a [GameConfig.Page] that needs no build step. To a game's own files it adds
// waystone.js, the browser client, and messages.binpb, which that client's loadMessages reads.
// Anyone can read the .proto files that are given here and those that they import, without comments.
func Page(files fs.FS, messages ...protoreflect.FileDescriptor) fs.FS {
	set, seen := &descriptorpb.FileDescriptorSet{}, map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() { // A file follows those that it imports.
			add(file.Imports().Get(i).FileDescriptor)
		}
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	for _, file := range messages {
		add(file)
	}
	encoded, _ := proto.Marshal(set) // The descriptors of generated code were decoded from this form.
	return page{files, fstest.MapFS{"waystone.js": {Data: bundle.JS}, "messages.binpb": {Data: encoded}}}
}

type page struct {
	own   fs.FS
	added fstest.MapFS
}

func (p page) Open(name string) (fs.File, error) {
	if p.added[name] != nil || p.own == nil {
		return p.added.Open(name)
	}
	return p.own.Open(name)
}
