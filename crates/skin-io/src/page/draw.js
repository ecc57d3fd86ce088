// Draws posed surfaces and lines with WebGL.
/* exported Painter */

const VERTEX_SHADER = `#version 300 es
layout(location=0) in vec3 position; layout(location=1) in vec3 normal;
layout(location=2) in vec3 color; layout(location=3) in vec2 uv;
uniform mat4 turn; uniform vec3 middle, zoom;
out vec3 p, n, c, corner; out vec2 t;
void main() {
  p = mat3(turn) * (position - middle);
  n = mat3(turn) * normal; n /= max(length(n), 1e-20);
  c = color; t = vec2(uv.x, 1.0 - uv.y); corner = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
  gl_Position = vec4(p * zoom, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 p, n, c, corner; in vec2 t;
uniform vec4 tint; uniform sampler2D image; uniform bool painted, wired, lit;
out vec4 result;
void main() {
  vec4 own = tint * texture(image, t);
  vec3 m = length(n) < 1e-3 ? normalize(cross(dFdx(p), dFdy(p))) : normalize(gl_FrontFacing ? n : -n);
  float light = 0.4 + 0.07 * m.y + 0.52 * max(dot(m, vec3(-0.45, 0.55, 0.7)), 0.0) + 0.22 * max(dot(m, vec3(0.7, -0.1, 0.7)), 0.0);
  vec3 edges = corner / fwidth(corner);
  if (wired) light *= 0.35 + 0.65 * smoothstep(0.0, 1.0, min(edges.x, min(edges.y, edges.z)));
  if (own.a < 0.02) discard;
  result = lit ? vec4((painted ? c : own.rgb) * light, own.a) : tint;
}`;

class Painter {
  /** @param {WebGL2RenderingContext} gl @param {Model} model @param {ImageBitmap[]} images */
  constructor(gl, model, images) {
    this.gl = gl;
    this.model = model;
    this.program = gl.createProgram();
    for (const [kind, source] of new Map([
      [/** @type {number} */ (gl.VERTEX_SHADER), VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE);
    this.buffers = [0, 1, 2, 3].map(() => gl.createBuffer());
    // The last is white, for materials that have none.
    this.textures = [...images, new ImageData(new Uint8ClampedArray(4).fill(255), 1)].map(
      (image) => {
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
        gl.generateMipmap(gl.TEXTURE_2D);
        return texture;
      },
    );
  }

  /** @param {string} name @returns {WebGLUniformLocation | null} */
  uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }

  /** @param {number} slot @param {number} size @param {Float32Array | null} values @returns {void} */
  attribute(slot, size, values) {
    const gl = this.gl;
    if (!values?.length) return gl.disableVertexAttribArray(slot);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[slot]);
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.STREAM_DRAW);
    gl.vertexAttribPointer(slot, size, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(slot);
  }

  /** @returns {void} */
  clear() {
    this.gl.clearColor(244 / 255, 243 / 255, 240 / 255, 1);
    this.gl.clear(this.gl.COLOR_BUFFER_BIT | this.gl.DEPTH_BUFFER_BIT);
  }

  /** Draws next into one of `count` columns. @param {number} column @param {number} count @param {{yaw: number, pitch: number, zoom: number, middle: number[], half: number[]}} camera @returns {void} */
  aim(column, count, { yaw, pitch, zoom, middle, half }) {
    const gl = this.gl;
    const [width, height] = [Math.floor(gl.canvas.width / count), gl.canvas.height];
    const pixels = 0.88 * zoom * Math.min(width / Math.max(half[0], half[2]), height / half[1]);
    gl.viewport(column * width, 0, width, height);
    gl.uniformMatrix4fv(
      this.uniform("turn"),
      false,
      new DOMMatrix().rotate(pitch, 0, 0).rotate(0, -yaw, 0).toFloat32Array(),
    );
    gl.uniform3fv(this.uniform("middle"), middle);
    gl.uniform3f(
      this.uniform("zoom"),
      pixels / width,
      pixels / height,
      -0.25 / Math.hypot(...half),
    );
  }

  /** @param {Posed} posed @param {Float32Array | null} colors @param {boolean} wired @returns {void} */
  surface(posed, colors, wired) {
    const gl = this.gl;
    gl.enable(gl.DEPTH_TEST);
    for (const [name, on] of Object.entries({ painted: colors, wired, lit: true }))
      gl.uniform1i(this.uniform(name), on ? 1 : 0);
    for (const material of this.model.about.materials) {
      const corners = this.model.get(material.vertices);
      [posed.positions, posed.normals, colors].forEach((values, slot) => {
        this.attribute(
          slot,
          3,
          values &&
            new Float32Array(3 * corners.length).map(
              (_, at) => values[3 * corners[Math.floor(at / 3)] + (at % 3)],
            ),
        );
      });
      this.attribute(3, 2, this.model.get(material.uvs));
      gl.bindTexture(gl.TEXTURE_2D, this.textures[material.texture ?? this.textures.length - 1]);
      gl.uniform4fv(this.uniform("tint"), [...material.color, material.opacity]);
      gl.drawArrays(gl.TRIANGLES, 0, corners.length);
    }
  }

  /** Over everything else. @param {number[]} ends @returns {void} */
  lines(ends) {
    const gl = this.gl;
    gl.disable(gl.DEPTH_TEST);
    [new Float32Array(ends), null, null, null].forEach((values, slot) =>
      this.attribute(slot, 3, values),
    );
    gl.bindTexture(gl.TEXTURE_2D, this.textures[this.textures.length - 1]);
    gl.uniform1i(this.uniform("lit"), 0);
    gl.uniform4f(this.uniform("tint"), 0.8, 0, 0.3, 1);
    gl.drawArrays(gl.LINES, 0, ends.length / 3);
  }
}
