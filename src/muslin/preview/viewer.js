"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (selector) => document.querySelector(selector);
const track = (name, run) => document.querySelectorAll(`script.${name}`)[run].textContent.split("\n");
const runs = data.colliderFaces.map((colliderFaces, run) => ({
  cloth: track("cloth", run),
  collider: track("collider", run),
  colliderFaces,
}));
const FULL_SCALE = { strain: 0.05, error: 0.1 * data.size };
const RAMP = ["#2c7bb6", "#ffffbf", "#d7191c"].map((colour) => new THREE.Color(colour));

function decoded(text, Type = Float32Array) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Type(bytes.buffer);
}

const held = (frames, frame) => decoded(frames[Math.min(frame, frames.length - 1)]);
const distance = (p, a, q, b) => Math.hypot(p[3 * a] - q[3 * b], p[3 * a + 1] - q[3 * b + 1], p[3 * a + 2] - q[3 * b + 2]);
const rest = decoded(data.rest);
const faces = decoded(data.faces, Uint32Array);

// For each vertex, the mean of |length / rest length - 1| over its edges.
function strains(x) {
  const sums = new Float32Array(x.length / 3);
  const counts = new Float32Array(sums.length);
  faces.forEach((a, corner) => {
    const b = faces[corner % 3 === 2 ? corner - 2 : corner + 1];
    const strain = Math.abs(distance(x, a, x, b) / distance(rest, a, rest, b) - 1) || 0;
    for (const v of [a, b]) [sums[v], counts[v]] = [sums[v] + strain, counts[v] + 1];
  });
  return sums.map((sum, v) => sum / (counts[v] || 1));
}

function errors(x, frame) {
  const truth = held(runs[1].cloth, frame);
  return new Float32Array(x.length / 3).map((_, v) => distance(x, v, truth, v));
}

function geometryOf(indices, points) {
  const geometry = new THREE.BufferGeometry();
  geometry.setIndex(new THREE.BufferAttribute(indices, 1));
  geometry.setAttribute("position", new THREE.BufferAttribute(points, 3));
  geometry.setAttribute("color", new THREE.BufferAttribute(new Float32Array(points.length), 3));
  return geometry;
}

function move(geometry, points) {
  geometry.attributes.position.copyArray(points).needsUpdate = true;
  geometry.computeVertexNormals();
}

// One run's half of the page.
class Side {
  constructor(run) {
    this.run = run;
    this.scene = new THREE.Scene();
    this.scene.background = new THREE.Color("#e6e5e3");
    const sun = new THREE.DirectionalLight(0xffffff, 0.55);
    sun.position.set(1, 3, 2);
    this.scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x555566, 0.6));
    this.cloth = geometryOf(faces, held(run.cloth, 0));
    this.collider = geometryOf(decoded(run.colliderFaces, Uint32Array), held(run.collider, 0));
    const matt = { side: THREE.DoubleSide, specular: 0, polygonOffset: true, polygonOffsetFactor: 1 };
    this.add(this.cloth, new THREE.MeshPhongMaterial({ ...matt, vertexColors: THREE.VertexColors }));
    this.add(this.collider, new THREE.MeshPhongMaterial({ ...matt, color: "#aab4c2", flatShading: true, polygonOffsetFactor: 2 }));
    this.wires = this.add(this.cloth, new THREE.MeshBasicMaterial({ color: "#32363e", wireframe: true }));
  }

  add(geometry, material) {
    const mesh = new THREE.Mesh(geometry, material);
    mesh.frustumCulled = false;
    this.scene.add(mesh);
    return mesh;
  }

  show(frame, colouring) {
    const x = held(this.run.cloth, frame);
    move(this.cloth, x);
    move(this.collider, held(this.run.collider, frame));
    const values = colouring === "strain" ? strains(x) : colouring === "error" ? errors(x, frame) : null;
    const colours = this.cloth.attributes.color;
    const colour = new THREE.Color("#d9543f");
    for (let v = 0; v < colours.count; v++) {
      if (values) {
        const along = 2 * Math.min(0.999, values[v] / FULL_SCALE[colouring]);
        colour.copy(RAMP[Math.floor(along)]).lerp(RAMP[Math.floor(along) + 1], along % 1);
      }
      colours.setXYZ(v, colour.r, colour.g, colour.b);
    }
    colours.needsUpdate = true;
    this.wires.visible = $("#wireframe").checked;
  }
}

const sides = runs.map((run) => new Side(run));
const frames = runs[0].cloth.length;
const canvas = $("canvas");
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const camera = new THREE.PerspectiveCamera(35, 1, data.size / 20, 40 * data.size);
const orbit = new THREE.OrbitControls(camera, canvas);

function draw() {
  const [width, height] = [canvas.clientWidth / sides.length, canvas.clientHeight];
  camera.aspect = width / height;
  camera.zoom = Math.min(1, camera.aspect);
  camera.updateProjectionMatrix();
  sides.forEach((side, index) => {
    renderer.setViewport(index * width, 0, width, height);
    renderer.setScissor(index * width, 0, width, height);
    renderer.render(side.scene, camera);
  });
}

function update() {
  const frame = $("#scrub").valueAsNumber;
  const colouring = $("#colour").value;
  for (const side of sides) side.show(frame, colouring);
  $("#frame").textContent = `${frame} / ${frames - 1}`;
  $("#legend").hidden = colouring === "plain";
  $("#scale").textContent = `${(100 * FULL_SCALE[colouring]).toPrecision(2)}${colouring === "strain" ? "%" : " cm"}`;
  draw();
}

let playing = null; // the request for the next picture
function setPlaying(wanted) {
  cancelAnimationFrame(playing);
  playing = null;
  $("#play").textContent = wanted ? "Pause" : "Play";
  const origin = performance.now() - 1000 * data.dt * $("#scrub").valueAsNumber;
  const advance = () => {
    $("#scrub").value = Math.round((performance.now() - origin) / (1000 * data.dt)) % frames;
    update();
    playing = requestAnimationFrame(advance);
  };
  if (wanted) advance();
}

document.title = $("h1").textContent = data.title;
$("#scrub").max = frames - 1;
$("#sides").hidden = $("#colour").options[2].disabled = sides.length === 1;
$("#play").onclick = () => setPlaying(playing === null);
$("#scrub").oninput = () => {
  setPlaying(false);
  update();
};
$("#colour").onchange = $("#wireframe").onchange = update;

orbit.target.fromArray(data.centre);
camera.position.set(0.75, 0.6, 1.25).multiplyScalar(data.size).add(orbit.target);
orbit.enableKeys = false;
orbit.update();
orbit.addEventListener("change", draw);
renderer.setPixelRatio(devicePixelRatio);
renderer.setScissorTest(true);
new ResizeObserver(() => {
  renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
  update();
}).observe($("main"));
setPlaying(frames > 1);
