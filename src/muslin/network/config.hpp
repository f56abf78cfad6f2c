#pragma once

#include <string>
#include <string_view>

namespace muslin {

// What the network reads and gives.
enum class Head {
  positions,   // the paper's: cloth and collider coordinates in, the next positions out
  correction,  // local features of patches in, a small vector for each out; latents are anchored on the rest shape
};

// The settings of the one network. The defaults are the published model's.
struct NetworkConfig {
  static NetworkConfig paper();
  static NetworkConfig compact();

  // Keys that are left out keep the value of the preset with that head. Throws on an unknown key or a bad value.
  static NetworkConfig from_json(std::string_view text);
  std::string to_json() const;

  // Throws if no network can be built with these settings.
  void validate() const;

  // With no latents, the transformer works on the vertices themselves; with no layers either, only graph layers are
  // left.
  bool is_graph_only() const { return latents == 0 && layers == 0; }

  // How many frames the positions head is given, once there are so many.
  int context() const { return (history + 1) * block; }

  bool operator==(const NetworkConfig&) const = default;

  Head head = Head::positions;
  int width = 768;               // of every token; cost grows with its square
  int heads = 12;                // of attention; must divide the width
  int latents = 1024;            // per frame; a correction head uses at most one per patch
  int layers = 12;               // of the temporal transformer
  int latent_hidden = 3072;      // width of the temporal transformer's feed-forward
  int encoder_ff_multiple = 4;   // the encoder's feed-forward, in widths; it runs per latent
  int decoder_ff_multiple = 4;   // the decoder's, in widths; it runs per vertex, so it is dear
  int encoder_graph_layers = 2;  // each reaches one ring of neighbours further
  int decoder_graph_layers = 2;
  int block = 1;          // frames predicted per call; positions head only
  int history = 0;        // earlier blocks that a call also sees; likewise
  int patches = 0;        // that the cloth is cut into, one to a token; correction head only
  int feature_count = 0;  // inputs per patch; likewise
  int vector_count = 0;   // how many 3-vectors the features start with; the output mixes them
};

}  // namespace muslin
