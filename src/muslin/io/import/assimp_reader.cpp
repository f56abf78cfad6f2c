#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <map>

#include "muslin/io/import/rig.hpp"
#include "muslin/io/polygon.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

Vec3 converted(const aiVector3D& v) { return {v.x, v.y, v.z}; }
Eigen::Vector4d converted(const aiQuaternion& q) { return {q.x, q.y, q.z, q.w}; }
Eigen::Affine3d converted(const aiMatrix4x4& m) {
  return Eigen::Affine3d(Eigen::Matrix4f(&m.a1).transpose().cast<double>());
}

Mesh mesh_of(const aiMesh& stated) {
  Mesh mesh;
  for (unsigned v = 0; v < stated.mNumVertices; ++v) {
    mesh.vertices.push_back(converted(stated.mVertices[v]));
    if (stated.HasTextureCoords(0)) mesh.uv.emplace_back(stated.mTextureCoords[0][v].x, stated.mTextureCoords[0][v].y);
  }
  for (const aiFace& face : std::span(stated.mFaces, stated.mNumFaces)) {
    if (face.mNumIndices < 3) continue;
    const std::span indices(face.mIndices, face.mNumIndices);
    if (indices.size() > kMostPolygonCorners)
      throw Error("has a face of {} corners, over the limit of {}", indices.size(), kMostPolygonCorners);
    if (std::ranges::max(indices) >= stated.mNumVertices)
      throw Error("refers to vertex {}, but has {}", std::ranges::max(indices), stated.mNumVertices);
    std::ranges::copy(triangulate_polygon(mesh.vertices, std::vector<int>(indices.begin(), indices.end())),
                      std::back_inserter(mesh.triangles));
  }
  return mesh;
}

class AssimpReader {
 public:
  explicit AssimpReader(const aiScene& scene) : scene_(scene) {}

  Rig read() && {
    add_node(*scene_.mRootNode, -1);
    for (int node = 0; node < std::ssize(stated_); ++node) {
      for (const unsigned mesh : std::span(stated_[node]->mMeshes, stated_[node]->mNumMeshes))
        add_part(*scene_.mMeshes[mesh], node);
    }
    for (const aiAnimation* animation : std::span(scene_.mAnimations, scene_.mNumAnimations)) add_clip(*animation);
    // These are FBX's; its unit is counted in centimetres.
    if (float scale = 0; scene_.mMetaData != nullptr && scene_.mMetaData->Get("UnitScaleFactor", scale) && scale > 0)
      rig_.unit = scale / 100.0;
    if (int32_t axis = 0; scene_.mMetaData != nullptr && scene_.mMetaData->Get("UpAxis", axis) && axis >= 0 && axis < 3)
      rig_.up = "xyz"[axis];
    return std::move(rig_);
  }

 private:
  void add_node(const aiNode& stated, int parent) {
    const auto index = static_cast<int>(stated_.size());
    stated_.push_back(&stated);
    named_.try_emplace(stated.mName.C_Str(), index);
    aiVector3D scale, translation;
    aiQuaternion rotation;
    stated.mTransformation.Decompose(scale, rotation, translation);
    rig_.nodes.push_back(
        {parent, converted(translation), converted(scale), converted(rotation), converted(stated.mTransformation)});
    for (const aiNode* child : std::span(stated.mChildren, stated.mNumChildren)) add_node(*child, index);
  }

  void add_part(const aiMesh& stated, int node) {
    Rig::Part& part = rig_.parts.emplace_back();
    part.node = node;
    part.mesh = mesh_of(stated);
    for (const aiBone* bone : std::span(stated.mBones, stated.mNumBones)) {
      if (!named_.contains(bone->mName.C_Str())) throw Error("has a bone, '{}', that is no node", bone->mName.C_Str());
      for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
        if (weight.mVertexId < stated.mNumVertices)
          part.influences.push_back(
              {static_cast<int>(weight.mVertexId), static_cast<int>(part.joints.size()), weight.mWeight});
      }
      part.joints.push_back({named_.at(bone->mName.C_Str()), converted(bone->mOffsetMatrix)});
    }
    for (const aiAnimMesh* target : std::span(stated.mAnimMeshes, stated.mNumAnimMeshes)) {
      Points& offsets = part.morphs.emplace_back(stated.mNumVertices, Vec3::Zero());
      for (unsigned v = 0; target->HasPositions() && v < std::min(stated.mNumVertices, target->mNumVertices); ++v)
        offsets[v] = converted(target->mVertices[v] - stated.mVertices[v]);
    }
  }

  template <class Key>
  static void add_track(Rig::Clip& clip, int node, Rig::Track::Target target, std::span<Key> keys, double rate) {
    if (keys.empty()) return;
    Rig::Track& track = clip.tracks.emplace_back(Rig::Track{node, target, Rig::Track::Curve::linear, {}, {}});
    track.values.resize(converted(keys[0].mValue).size(), std::ssize(keys));
    for (const Key& key : keys) {
      // Assigning the column draws a false warning of bounds from GCC 16.
      std::ranges::copy(converted(key.mValue), track.values.col(std::ssize(track.times)).begin());
      track.times.push_back(key.mTime / rate);
    }
  }

  // A key lists only the targets that it moves, so each is joined up from its own keys.
  void add_morph_track(Rig::Clip& clip, const aiMeshMorphAnim& channel, double rate) const {
    const std::string name = channel.mName.C_Str();
    const auto node = named_.find(name.substr(0, name.rfind('*')));
    if (node == named_.end() || channel.mNumKeys == 0) return;
    std::map<unsigned, std::vector<std::pair<double, double>>> by_target;
    Rig::Track& track = clip.tracks.emplace_back(
        Rig::Track{node->second, Rig::Track::Target::morphs, Rig::Track::Curve::linear, {}, {}});
    for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
      track.times.push_back(key.mTime / rate);
      for (unsigned i = 0; i < key.mNumValuesAndWeights; ++i)
        by_target[key.mValues[i]].emplace_back(key.mTime / rate, key.mWeights[i]);
    }
    track.values.setZero(by_target.empty() ? 0 : by_target.rbegin()->first + 1, channel.mNumKeys);
    for (const auto& [target, keys] : by_target) {
      Rig::Track own{0, track.target, track.curve, {}, Eigen::MatrixXd(1, keys.size())};
      for (const auto& [time, weight] : keys) {
        own.values(std::ssize(own.times)) = weight;
        own.times.push_back(time);
      }
      for (int key = 0; key < track.values.cols(); ++key) track.values(target, key) = own.at(track.times[key])[0];
    }
  }

  void add_clip(const aiAnimation& animation) {
    using Target = Rig::Track::Target;
    const double rate = animation.mTicksPerSecond > 0 ? animation.mTicksPerSecond : 25;
    Rig::Clip& clip = rig_.clips.emplace_back();
    clip.name = animation.mName.C_Str();
    clip.duration = animation.mDuration / rate;
    for (const aiNodeAnim* channel : std::span(animation.mChannels, animation.mNumChannels)) {
      const auto node = named_.find(channel->mNodeName.C_Str());
      if (node == named_.end()) continue;
      add_track(clip, node->second, Target::translation, std::span(channel->mPositionKeys, channel->mNumPositionKeys),
                rate);
      add_track(clip, node->second, Target::rotation, std::span(channel->mRotationKeys, channel->mNumRotationKeys),
                rate);
      add_track(clip, node->second, Target::scale, std::span(channel->mScalingKeys, channel->mNumScalingKeys), rate);
    }
    for (const aiMeshMorphAnim* channel : std::span(animation.mMorphMeshChannels, animation.mNumMorphMeshChannels))
      add_morph_track(clip, *channel, rate);
    // The keys keep the times of the whole scene, in which a take may start anywhere.
    double end = clip.duration;
    for (const Rig::Track& track : clip.tracks) end = std::max(end, track.times.back());
    clip.start = end - clip.duration;
  }

  const aiScene& scene_;
  std::vector<const aiNode*> stated_;
  std::map<std::string, int> named_;
  Rig rig_;
};

}  // namespace

Rig read_with_assimp(const std::filesystem::path& path) {
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFile(path, 0);
  if (scene == nullptr || scene->mRootNode == nullptr) throw Error("cannot be read: {}", importer.GetErrorString());
  return AssimpReader(*scene).read();
}

}  // namespace muslin
