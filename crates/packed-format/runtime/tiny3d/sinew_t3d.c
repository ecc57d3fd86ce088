/* See sinew_t3d.h. MIT or Apache-2.0, at your option. */
#include "sinew_t3d.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "sinew_rsp.h"

enum { CACHE_LINE = 16, CORNER_BYTES = sizeof(T3DVertPacked) / 2 };

static size_t whole_lines(size_t bytes) { return (bytes / CACHE_LINE + 1) * CACHE_LINE; }

/* The memory shares no cache line with any other, so the RSP can write it. */
static void *allocate(size_t bytes) {
    void *memory = memalign(CACHE_LINE, whole_lines(bytes));
    assertf(memory, "sinew: out of memory");
    return memory;
}

/* ---- Materials. */

static void set_wrap(snw_wrap wrap, float *repeats, bool *mirror) {
    *repeats = wrap == SNW_CLAMP ? 1 : REPEAT_INFINITE;
    *mirror = wrap == SNW_MIRROR;
}

static void upload_texture(const snw_texture *texture, const snw_material *material) {
    const tex_format_t format =
        texture->bits == 4 ? FMT_CI4 : (texture->bits == 16 ? FMT_RGBA16 : FMT_RGBA32);
    const surface_t texels =
        surface_make_linear((void *)texture->texels, format, texture->width, texture->height);
    rdpq_texparms_t tile = {0};
    set_wrap(material->wrap_s, &tile.s.repeats, &tile.s.mirror);
    set_wrap(material->wrap_t, &tile.t.repeats, &tile.t.mirror);
    if (texture->palette) rdpq_tex_upload_tlut((uint16_t *)texture->palette, 0, 16);
    rdpq_tex_upload(TILE0, &texels, &tile);
}

/* The colour is texel * shade * primitive + environment, which is the emission. The shade's alpha
 * is left to the game's fog. */
static void set_combiner(const snw_material *material, const snw_shading *shading) {
    const uint8_t *tint = shading->tint, *glow = shading->glow;
    rdpq_set_prim_color(RGBA32(tint[0], tint[1], tint[2], tint[3]));
    rdpq_set_env_color(RGBA32(glow[0], glow[1], glow[2], 0));

    if (material->texture < 0) {
        rdpq_mode_combiner(RDPQ_COMBINER1((PRIM, 0, SHADE, ENV), (0, 0, 0, PRIM)));
    } else if ((tint[0] & tint[1] & tint[2]) == 255) {
        rdpq_mode_combiner(RDPQ_COMBINER1((TEX0, 0, SHADE, ENV), (TEX0, 0, PRIM, 0)));
    } else {
        rdpq_mode_combiner(RDPQ_COMBINER2((TEX0, 0, SHADE, 0), (TEX0, 0, PRIM, 0),
                                          (COMBINED, 0, PRIM, ENV), (0, 0, 0, COMBINED)));
    }
}

static void use_material(const snw_model *core, const snw_material *material) {
    snw_texture texture = {0};
    snw_shading shading;
    snw_get_shading(material, &shading);
    int flags = T3D_FLAG_DEPTH | T3D_FLAG_SHADED;
    if (material->texture >= 0) {
        snw_get_texture(core, material->texture, &texture);
        flags |= T3D_FLAG_TEXTURED;
    }
    if (!material->two_sided) flags |= T3D_FLAG_CULL_BACK;
    if (material->unlit) flags |= T3D_FLAG_NO_LIGHT;

    const int is_translucent = material->coverage == SNW_TRANSLUCENT;
    /* Each material starts from the game's mode, which has its fog and anti-aliasing. */
    rdpq_mode_pop();
    rdpq_mode_push();
    set_combiner(material, &shading);
    rdpq_mode_tlut(texture.palette ? TLUT_RGBA16 : TLUT_NONE);
    rdpq_mode_filter(material->point_filter ? FILTER_POINT : FILTER_BILINEAR);
    /* With anti-aliasing on, libdragon drops the alpha test at the next change of mode. */
    if (material->coverage == SNW_CUT_OUT) rdpq_mode_antialias(AA_NONE);
    rdpq_mode_alphacompare(shading.least_alpha);
    rdpq_mode_blender(is_translucent ? RDPQ_BLENDER_MULTIPLY : 0);
    rdpq_mode_zbuf(true, !is_translucent);
    t3d_state_set_drawflags((enum T3DDrawFlags)flags);
    t3d_state_set_vertex_fx(T3D_VERTEX_FX_UV_OFFSET, shading.texel_offset, shading.texel_offset);
}

/* ---- The draw lists. They find their vertices through a segment, so all buffers share them. */

/* The batches of one material and piece. */
typedef struct {
    int material, piece;
    rspq_block_t *triangles;
} run;

/* A texture as one material wraps it. */
typedef struct {
    int material, texture;
    rspq_block_t *list;
} upload;

struct snw_t3d_lists {
    rspq_block_t **materials;
    run *runs;
    upload *uploads;
    int run_count, upload_count;
};

struct snw_t3d_piece {
    bool is_hidden;
    uint8_t tint[3];
    int stale_buffers; /* So many still have another tint. */
};

static void draw_batch(const snw_batch *batch) {
    void *offset = (void *)(uintptr_t)(batch->first_corner * CORNER_BYTES);
    t3d_vert_load(t3d_segment_address(SNW_T3D_SEGMENT, offset), 0, batch->corner_count);
    const uint8_t *corner = batch->triangles;
    for (int left = batch->triangle_count; left > 0; left--, corner += 3)
        t3d_tri_draw(corner[0], corner[1], corner[2]);
    t3d_tri_sync();
}

static bool is_visible(const snw_model *core, const snw_batch *batch) {
    snw_material material;
    snw_shading shading;
    snw_get_material(core, batch->material, &material);
    snw_get_shading(&material, &shading);
    return shading.is_visible && batch->triangle_count > 0;
}

static void record_runs(const snw_model *core, struct snw_t3d_lists *lists) {
    snw_batch batch;
    lists->runs = allocate(core->batch_count * sizeof(run));
    for (int at = 0; at < core->batch_count;) {
        snw_get_batch(core, at, &batch);
        run *own = lists->runs + lists->run_count++;
        *own = (run){batch.material, batch.piece, NULL};
        rspq_block_begin();
        for (; at < core->batch_count; at++) {
            snw_get_batch(core, at, &batch);
            if (batch.material != own->material || batch.piece != own->piece) break;
            if (is_visible(core, &batch)) draw_batch(&batch);
        }
        own->triangles = rspq_block_end();
    }
}

static const upload *find_upload(const struct snw_t3d_lists *lists, int material, int texture) {
    for (const upload *at = lists->uploads; at < lists->uploads + lists->upload_count; at++)
        if (at->material == material && at->texture == texture) return at;
    return NULL;
}

/* Of the texture that each material shows in this pose. */
static void record_uploads(const snw_model *core, const snw_joint *pose,
                           struct snw_t3d_lists *lists) {
    for (int index = 0; index < core->material_count; index++) {
        const int shown = snw_posed_texture(core, pose, index);
        snw_material material;
        snw_texture texture;
        if (shown < 0 || find_upload(lists, index, shown)) continue;
        snw_get_material(core, index, &material);
        snw_get_texture(core, shown, &texture);
        rspq_block_begin();
        upload_texture(&texture, &material);
        lists->uploads[lists->upload_count++] = (upload){index, shown, rspq_block_end()};
    }
}

static struct snw_t3d_lists *record_lists(const snw_model *core) {
    struct snw_t3d_lists *lists = allocate(sizeof *lists);
    *lists = (struct snw_t3d_lists){
        .materials = allocate(core->material_count * sizeof(rspq_block_t *)),
        .uploads = allocate(core->material_count * (core->morph_count + 1) * sizeof(upload))};
    for (int at = 0; at < core->material_count; at++) {
        snw_material material;
        snw_get_material(core, at, &material);
        rspq_block_begin();
        use_material(core, &material);
        lists->materials[at] = rspq_block_end();
    }
    snw_joint *pose = allocate(core->node_count * sizeof *pose);
    for (int morph = -1; morph < core->morph_count; morph++) {
        snw_rest(core, pose);
        if (morph >= 0) snw_set_morph(core, pose, morph, 1.0f);
        record_uploads(core, pose, lists);
    }
    free(pose);
    record_runs(core, lists);
    return lists;
}

static void free_lists(const snw_model *core, struct snw_t3d_lists *lists) {
    for (int at = 0; at < core->material_count; at++) rspq_block_free(lists->materials[at]);
    for (int at = 0; at < lists->upload_count; at++) rspq_block_free(lists->uploads[at].list);
    for (int at = 0; at < lists->run_count; at++) rspq_block_free(lists->runs[at].triangles);
    free(lists->materials);
    free(lists->uploads);
    free(lists->runs);
    free(lists);
}

/* ---- Skinning. */

DEFINE_RSP_UCODE(rsp_sinew);
/* The overlay is registered for as long as a model needs it. */
static uint32_t overlay;
static int overlay_users;

static void make_plan(snw_t3d_model *model) {
    const size_t bytes = snw_rsp_plan_bytes(&model->core);
    model->on_rsp = bytes > 0;
    if (!model->on_rsp) {
        model->plan_memory = allocate(snw_plan_size(&model->core));
        model->plan = snw_make_plan(&model->core, model->plan_memory);
        return;
    }
    model->plan_memory = allocate(bytes);
    model->plan = snw_rsp_prepare(&model->core, model->plan_memory);
    data_cache_hit_writeback(model->plan_memory, bytes);
    if (overlay_users++ == 0) overlay = rspq_overlay_register(&rsp_sinew);
}

static void free_plan(snw_t3d_model *model) {
    if (model->on_rsp && --overlay_users == 0) rspq_overlay_unregister(overlay);
    free(model->plan_memory);
}

static size_t vertex_bytes(const snw_t3d_model *model) {
    return (size_t)model->core.corner_count * CORNER_BYTES;
}

/* A frame's buffer has its vertices, and then the RSP's job. */
static size_t buffer_bytes(const snw_t3d_model *model) {
    return vertex_bytes(model) + (model->on_rsp ? snw_rsp_job_bytes(model->plan) : 0);
}

static void skin_on_cpu(const snw_t3d_model *model, const snw_matrix *matrices, uint8_t *buffer) {
    snw_skin_tiny3d(&model->core, model->plan, matrices, model->scale, buffer);
    data_cache_hit_writeback(buffer, vertex_bytes(model));
}

static void skin_on_rsp(const snw_t3d_model *model, const snw_matrix *matrices, uint8_t *buffer) {
    uint8_t *job = buffer + vertex_bytes(model);
    if (!snw_rsp_job(&model->core, model->plan, matrices, model->scale, buffer, job))
        assertf(0, "sinew: this pose is not finite, or reaches far past 16 bits");
    data_cache_hit_writeback(job, snw_rsp_job_bytes(model->plan));
    rspq_write(overlay, SNW_RSP_SKIN, PhysicalAddr(job));
}

/* ---- Models. */

/* How far from the origin any clip takes a vertex along an axis, in the file's units. */
static float reach_of(const snw_model *core) {
    float reach = 0.0f;
    snw_bounds box;
    for (int clip = -1; clip < core->clip_count && snw_get_bounds(core, clip, &box); clip++)
        for (int axis = 0; axis < 3; axis++)
            reach = fmaxf(reach, fmaxf(-box.low[axis], box.high[axis]));
    return reach;
}

static const char *open_file(snw_t3d_model *model, int size, float units_per_metre) {
    const snw_status status = snw_open(&model->core, model->file, (size_t)size);
    if (status != SNW_OK) return snw_explain(status);
    if (model->core.cache > T3D_VERTEX_CACHE_SIZE)
        return "its batches are too large for tiny3d: convert it with --cache 70";
    if (units_per_metre < 0.0f) return "units_per_metre must not be negative";
    model->scale = units_per_metre > 0.0f ? units_per_metre / model->core.units_per_metre : 1.0f;
    if (reach_of(&model->core) * model->scale > INT16_MAX)
        return "its vertices would pass 16 bits: give fewer units, or SNW_T3D_OWN_UNITS";
    return NULL;
}

const char *snw_t3d_load(snw_t3d_model *model, const char *path, float units_per_metre) {
    int size = 0;
    *model = (snw_t3d_model){.file = asset_load(path, &size)};
    const char *error = open_file(model, size, units_per_metre);
    if (error) {
        free(model->file);
        *model = (snw_t3d_model){0};
        return error;
    }
    /* The RSP reads its points, and the RDP its textures. */
    data_cache_hit_writeback(model->file, size);
    make_plan(model);
    model->lists = record_lists(&model->core);
    return NULL;
}

void snw_t3d_unload(snw_t3d_model *model) {
    if (!model->file) return;
    rspq_wait();
    free_lists(&model->core, model->lists);
    free_plan(model);
    free(model->file);
    *model = (snw_t3d_model){0};
}

/* ---- Clips. */

static const char *open_clips(snw_t3d_clips *clips, const snw_t3d_model *model, const void *file,
                              size_t size) {
    assertf(model->file, "sinew: the model is not loaded");
    const snw_status status = snw_open_clips(&clips->core, &model->core, file, size);
    if (status == SNW_NOT_SNW) return "this is not a .sna file";
    if (status != SNW_OK) return snw_explain(status);
    clips->bytes = file;
    clips->size = size;
    return NULL;
}

const char *snw_t3d_load_clips(snw_t3d_clips *clips, const snw_t3d_model *model, const char *path) {
    int size = 0;
    *clips = (snw_t3d_clips){.file = asset_load(path, &size)};
    const char *error = open_clips(clips, model, clips->file, (size_t)size);
    if (error) snw_t3d_unload_clips(clips);
    return error;
}

const char *snw_t3d_share_clips(snw_t3d_clips *clips, const snw_t3d_model *model,
                                const snw_t3d_clips *loaded) {
    *clips = (snw_t3d_clips){0};
    return open_clips(clips, model, loaded->bytes, loaded->size);
}

void snw_t3d_unload_clips(snw_t3d_clips *clips) {
    free(clips->file);
    *clips = (snw_t3d_clips){0};
}

/* ---- Characters. */

static struct snw_t3d_piece *piece_of(const snw_t3d_character *character, int piece) {
    if (piece == SNW_T3D_REST) return character->pieces;
    assertf(piece >= 0 && piece < character->model->core.piece_count, "sinew: there is no piece %d",
            piece);
    return character->pieces + (piece + 1);
}

void snw_t3d_create(snw_t3d_character *character, const snw_t3d_model *model, int frames) {
    assertf(model->file, "sinew: the model is not loaded");
    assertf(frames > 0, "sinew: a character needs at least one frame");
    const size_t nodes = (size_t)model->core.node_count, bytes = buffer_bytes(model);
    const size_t pieces = (size_t)model->core.piece_count + 1;
    *character = (snw_t3d_character){.model = model,
                                     .pose = allocate(nodes * sizeof(snw_joint)),
                                     .matrices = allocate(nodes * sizeof(snw_matrix)),
                                     .player_memory = allocate(snw_player_size(&model->core)),
                                     .pieces = allocate(pieces * sizeof(struct snw_t3d_piece)),
                                     .buffers = allocate(frames * bytes),
                                     .buffer_count = frames};
    snw_start_player(&character->player, &model->core, character->player_memory);
    for (size_t at = 0; at < pieces; at++)
        character->pieces[at] = (struct snw_t3d_piece){.tint = {255, 255, 255}};
    for (int at = 0; at < frames; at++)
        snw_start_tiny3d(&model->core, character->buffers + at * bytes);
    data_cache_hit_writeback_invalidate(character->buffers, frames * bytes);
    snw_t3d_update(character, -1, 0.0f);
}

void snw_t3d_destroy(snw_t3d_character *character) {
    rspq_wait();
    free(character->buffers);
    free(character->pieces);
    free(character->player_memory);
    free(character->matrices);
    free(character->pose);
    *character = (snw_t3d_character){0};
}

void snw_t3d_advance(snw_t3d_character *character, float seconds) {
    snw_advance(&character->player, seconds, character->pose);
    snw_t3d_apply_pose(character);
}

void snw_t3d_update(snw_t3d_character *character, int clip, float seconds) {
    const snw_model *core = &character->model->core;
    assertf(clip >= -1 && clip < core->clip_count, "sinew: there is no clip %d", clip);
    if (clip < 0) {
        snw_rest(core, character->pose);
    } else {
        snw_clip about;
        snw_get_clip(core, clip, &about);
        if (about.seconds > 0.0f) seconds -= about.seconds * fm_floorf(seconds / about.seconds);
        snw_sample(core, clip, seconds, character->pose);
    }
    snw_t3d_apply_pose(character);
}

void snw_t3d_apply_pose(snw_t3d_character *character) {
    snw_matrices(&character->model->core, character->pose, character->matrices);
    character->vertices = NULL;
}

void snw_t3d_show(snw_t3d_character *character, int piece, bool is_shown) {
    piece_of(character, piece)->is_hidden = !is_shown;
}

void snw_t3d_tint(snw_t3d_character *character, int piece, color_t tint) {
    struct snw_t3d_piece *own = piece_of(character, piece);
    if (own->tint[0] == tint.r && own->tint[1] == tint.g && own->tint[2] == tint.b) return;
    *own =
        (struct snw_t3d_piece){own->is_hidden, {tint.r, tint.g, tint.b}, character->buffer_count};
    character->vertices = NULL;
}

/* Colours lie in other cache lines than what the RSP writes. */
static void refresh_tints(const snw_t3d_character *character, uint8_t *buffer) {
    const snw_t3d_model *model = character->model;
    for (int piece = -1; piece < model->core.piece_count; piece++) {
        struct snw_t3d_piece *own = character->pieces + (piece + 1);
        if (own->stale_buffers == 0) continue;
        own->stale_buffers--;
        snw_tint_tiny3d(&model->core, piece, own->tint, buffer);
        data_cache_hit_writeback(buffer, vertex_bytes(model));
    }
}

const T3DVertPacked *snw_t3d_skin(snw_t3d_character *character) {
    const snw_t3d_model *model = character->model;
    if (!character->vertices) {
        uint8_t *buffer = character->buffers + character->next_buffer * buffer_bytes(model);
        character->next_buffer = (character->next_buffer + 1) % character->buffer_count;
        refresh_tints(character, buffer);
        if (model->on_rsp) skin_on_rsp(model, character->matrices, buffer);
        else skin_on_cpu(model, character->matrices, buffer);
        character->vertices = (const T3DVertPacked *)buffer;
    }
    return character->vertices;
}

void snw_t3d_draw(snw_t3d_character *character) {
    const snw_model *core = &character->model->core;
    const struct snw_t3d_lists *lists = character->model->lists;
    int material = -1;
    t3d_segment_set(SNW_T3D_SEGMENT, (void *)snw_t3d_skin(character));
    rdpq_mode_push();
    for (const run *at = lists->runs; at < lists->runs + lists->run_count; at++) {
        if (character->pieces[at->piece + 1].is_hidden) continue;
        if (at->material != material) {
            material = at->material;
            const int texture = snw_posed_texture(core, character->pose, material);
            const upload *shown = find_upload(lists, material, texture);
            if (shown) rspq_block_run(shown->list);
            rspq_block_run(lists->materials[material]);
        }
        rspq_block_run(at->triangles);
    }
    t3d_state_set_vertex_fx(T3D_VERTEX_FX_NONE, 0, 0);
    rdpq_mode_pop();
}

static void check_node(const snw_t3d_character *character, int node) {
    assertf(node >= 0 && node < character->model->core.node_count, "sinew: there is no node %d",
            node);
}

static void to_tiny3d(const snw_matrix *matrix, float scale, T3DMat4 *out) {
    t3d_mat4_identity(out);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) out->m[column][row] = matrix->m[row][column];
        out->m[3][row] = matrix->m[row][3] * scale;
    }
}

void snw_t3d_node_matrix(const snw_t3d_character *character, int node, T3DMat4 *out) {
    check_node(character, node);
    to_tiny3d(character->matrices + node, character->model->scale, out);
}

void snw_t3d_socket(const snw_t3d_character *character, int node, T3DMat4 *out) {
    snw_matrix socket;
    check_node(character, node);
    snw_socket(&character->model->core, character->matrices, node, &socket);
    to_tiny3d(&socket, character->model->scale, out);
}
