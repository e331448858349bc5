package script

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/types/known/structpb"
)

func nested(depth int, leaf float64) []byte {
	value := structpb.NewNumberValue(leaf)
	for range depth {
		value = structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{"in": value}})
	}
	data, _ := proto.Marshal(value)
	return data
}

func TestAClientsMessageMayNotNestDeeplyOrHideANaN(t *testing.T) {
	for cause, data := range map[string][]byte{"": nested(3, 1), "NaN": nested(3, math.NaN()), "recursion": nested(maxDepth, 1)} {
		if err := DecodeUntrusted(data, &structpb.Value{}); (err == nil) != (cause == "") || !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzDecodeUntrusted(f *testing.F) {
	for _, leaf := range []float64{1, math.MaxFloat64, math.Inf(-1)} {
		f.Add(nested(2, leaf))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var value structpb.Value
		if DecodeUntrusted(data, &value) != nil {
			return
		}
		_ = protorange.Range(value.ProtoReflect(), func(path protopath.Values) error {
			if number, ok := path.Index(-1).Value.Interface().(float64); ok && (math.IsNaN(number) || math.IsInf(number, 0)) {
				t.Errorf("%v got through at %v", number, path.Path)
			}
			return nil
		})
	})
}
