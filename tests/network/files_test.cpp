#include <caffe2/serialize/inline_container.h>

#include "muslin/network/checkpoint/checkpoint.hpp"
#include "muslin/network/checkpoint/pickle.hpp"
#include "network/support.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

void expect_same_weights(const Model& a, const Model& b) {
  ASSERT_EQ(a.config(), b.config());
  for (const auto& [name, tensor] : a.network().tensors())
    EXPECT_TRUE(tensor.equal(b.network().tensors().at(name))) << name;
}

TEST(NetworkConfig, PaperPresetHasThePublishedSize) {
  int64_t count = 0;
  for (const auto& [name, spec] : parameter_layout(NetworkConfig::paper())) count += c10::multiply_integers(spec.shape);
  EXPECT_NEAR(static_cast<double>(count), 140.9e6, 0.05e6);
}

TEST(NetworkConfig, SurvivesJsonAndFillsInFromThePreset) {
  const NetworkConfig odd{Head::correction, 30, 5, 7, 2, 9, 3, 6, 0, 4, 1, 0, 99, 11, 2};
  EXPECT_EQ(NetworkConfig::from_json(odd.to_json()), odd);
  EXPECT_EQ(NetworkConfig::from_json(R"({"head": "correction"})"), NetworkConfig::compact());
}

TEST(NetworkConfig, RefusesWhatItCannotBuild) {
  for (const auto& [json, complaint] :
       std::map<std::string, std::string>{{R"({"widht": 8})", "unknown network setting 'widht'"},
                                          {R"({"width": 1.5})", "whole number"},
                                          {R"({"width": 4294967308})", "'width' is 4294967308"},
                                          {R"({"width": 50})", "12 heads do not divide"},
                                          {R"({"head": 3})", "'head'"},
                                          {R"({"vector_count": 1})", "only to the correction head"},
                                          {R"({"head": "correction", "block": 2})", "are 2 and 0"},
                                          {R"({"head": "correction", "feature_count": 35})", "'feature_count' is 35"},
                                          {"{", "not a JSON object"}}) {
    EXPECT_THAT([&text = json] { NetworkConfig::from_json(text); }, FailsWith(complaint));
  }
}

class ModelFile : public testing::Test {
 protected:
  // Loading the model's file after this change to it.
  auto loading(const std::function<void(TensorFile&)>& change) const {
    model.save(path);
    TensorFile file = read_safetensors(path);
    change(file);
    write_safetensors(path, file);
    return [this] { Model::load(path); };
  }

  const ScratchFolder folder;
  const std::filesystem::path path = folder / "model.safetensors";
  Model model = lively_model(NetworkConfig::compact());
  const std::string head = "spatial_decoder.decoder.to_output.weight";
};

TEST_F(ModelFile, KeepsSettingsWeightsAndNotes) {
  model.notes = {{"features", "3"}, {"muslin.network", "a note may have any name"}};
  model.save(path);
  const std::string bytes = contents_of(path);
  for (const Model& loaded : {Model::load(path), Model::from_bytes(std::as_bytes(std::span(bytes)), "embedded")}) {
    expect_same_weights(loaded, model);
    EXPECT_EQ(loaded.notes, model.notes);
  }
}

TEST_F(ModelFile, TheSeedDecidesUntrainedWeights) {
  expect_same_weights(Model::random(model.config(), 4), Model::random(model.config(), 4));
  const auto queries = [&](uint64_t seed) {
    return Model::random(model.config(), seed).network().tensors().at("spatial_encoder.latent_queries");
  };
  EXPECT_FALSE(queries(4).equal(queries(5)));
}

TEST_F(ModelFile, NamesWhatIsWrong) {
  EXPECT_THAT(loading([&](auto& file) { file.tensors.erase(head); }), FailsWith("model.safetensors", head, "missing"));
  EXPECT_THAT(loading([&](auto& file) { file.tensors["spare"] = {{1}, {0}}; }), FailsWith("'spare'", "not part"));
  EXPECT_THAT(loading([&](auto& file) { file.tensors[head].shape = {48, 25}; }),
              FailsWith(head, "[48, 25]", "[25, 48]"));
  EXPECT_THAT(loading([](auto& file) { file.metadata["muslin.format_version"] = "2"; }), FailsWith("version 2"));
  EXPECT_THAT(loading([](auto& file) { file.metadata.clear(); }), FailsWith("not a Muslin model"));
}

TEST_F(ModelFile, DivergedWeightsAreNotSaved) {
  const Model paper = Model::load(golden("block1.pt"));
  paper.network().tensors().at(head).detach()[0][0] = NAN;
  for (const char* name : {"diverged.safetensors", "diverged.pt"}) {
    EXPECT_THAT([&] { paper.save(folder / name); }, FailsWith(name, head));
  }
  EXPECT_THAT(folder.listing(), testing::IsEmpty());
}

class Checkpoint : public testing::Test {
 protected:
  // Loading an archive of this pickle and one storage, named 0.
  auto loading(const std::string& pickle, const std::vector<float>& storage = {0, 1, 2, 3, 4, 5, 6}) const {
    caffe2::serialize::PyTorchStreamWriter archive(path);
    archive.writeRecord("data.pkl", pickle.data(), pickle.size());
    archive.writeRecord("data/0", storage.data(), storage.size() * sizeof(float));
    return [this] { return read_checkpoint(path); };
  }

  static std::string view(int64_t offset, const std::vector<int64_t>& shape, const std::vector<int64_t>& strides) {
    return pickle_state_dict({{"w", {"FloatStorage", "0", offset, shape, strides}}});
  }

  const ScratchFolder folder;
  const std::filesystem::path path = folder / "weights.pt";
};

TEST_F(Checkpoint, SizesAreInferred) {
  EXPECT_EQ(Model::load(golden("block2.pt")).config(),
            (NetworkConfig{.width = 48, .latents = 16, .layers = 2, .latent_hidden = 96, .block = 2}));
}

TEST_F(Checkpoint, ConvertsBothWays) {
  const Model original = Model::load(golden("block2.pt"));
  original.save(folder / "ours.safetensors");
  Model::load(folder / "ours.safetensors").save(path);
  expect_same_weights(Model::load(path), original);
  EXPECT_THAT([&] { Model::random(NetworkConfig::compact(), 0).save(path); }, FailsWith("only the paper's head"));
}

TEST_F(Checkpoint, NamesTheTensorAtFault) {
  const auto after = [&](const std::function<void(StoredTensors&)>& change) {
    StoredTensors tensors = read_checkpoint(golden("block1.pt"));
    change(tensors);
    write_checkpoint(path, tensors);
    return [this] { Model::load(path); };
  };
  const auto lose_first_layer = [](StoredTensors& tensors) {
    tensors.erase(tensors.lower_bound("encoder.layers.0."), tensors.lower_bound("encoder.layers.1."));
  };
  EXPECT_THAT(after(lose_first_layer), FailsWith("weights.pt", "'encoder.layers.0.ffn.w1.weight' is missing"));
  EXPECT_THAT(after([](auto& tensors) { tensors["spatial_encoder.latent_queries"].shape = {48, 16}; }),
              FailsWith("'spatial_encoder.latent_queries' has shape [48, 16]"));
  EXPECT_THAT(after([](auto& tensors) { tensors["step"] = {{}, {7}}; }), FailsWith("'step' is not part"));
}

TEST_F(Checkpoint, ReadsAStridedView) {
  EXPECT_THAT(loading(view(1, {3, 2}, {1, 3}))().at("w").values, testing::ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(Checkpoint, RefusesViewsBeyondTheStorageAndBadValues) {
  EXPECT_THAT(loading(view(2, {3, 2}, {1, 3})), FailsWith("'w' is damaged"));
  EXPECT_THAT(loading(view(-1, {2}, {1})), FailsWith("'w' is damaged"));
  EXPECT_THAT(loading(view(0, {2}, {-1})), FailsWith("'w' is damaged"));
  EXPECT_THAT(loading(view(0, {1 << 30, 1 << 20}, {0, 0})), FailsWith("'w' claims more values"));
  EXPECT_THAT(loading(view(0, {2}, {1}), {0, INFINITY}), FailsWith("'w' holds a NaN or an infinity"));
}

TEST_F(Checkpoint, RefusesAPickleThatWouldCallSomethingElse) {
  EXPECT_THAT(loading("\x80\x02"
                      "cbuiltins\nprint\n)R."),
              FailsWith("weights.pt", "builtins.print"));
  EXPECT_THAT(loading("\x80\x04\x8c\x08"
                      "builtins\x8c\x05print\x93)R."),
              FailsWith("builtins.print"));
  EXPECT_THAT(loading("(ibuiltins\nprint\n."), FailsWith("opcode 0x69"));
  EXPECT_THAT(loading("}\x8c\x05"
                      "epochK\x03s."),
              FailsWith("'epoch' is not a tensor"));
}

TEST_F(Checkpoint, RefusesATruncatedFileOrPickle) {
  folder.write("weights.pt", contents_of(golden("block1.pt")).substr(0, 50000));
  EXPECT_THAT([&] { Model::load(path); }, FailsWith("weights.pt", "truncated"));
  const std::string pickle = view(0, {2}, {1});
  for (size_t length = 0; length < pickle.size(); ++length) {
    EXPECT_THAT([&] { unpickle_state_dict(pickle.substr(0, length)); }, FailsWith("damaged"));
  }
}

}  // namespace
}  // namespace muslin
