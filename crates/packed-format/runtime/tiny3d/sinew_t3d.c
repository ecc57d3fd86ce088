/* See sinew_t3d.h. MIT or Apache-2.0, at your option. */
#include "sinew_t3d.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
static void set_combiner(const snw_material *material, const uint8_t tint[4],
                         const uint8_t glow[3]) {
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
    set_combiner(material, shading.tint, shading.glow);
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

/* What a game has made of one piece's colours. */
typedef struct {
    uint8_t tint[4], flash[3];
} paint;

static const paint unpainted = {{255, 255, 255, 255}, {0, 0, 0}};

/* After use_material. */
static void use_paint(const snw_model *core, int index, const paint *own) {
    snw_material material;
    snw_shading shading;
    snw_get_material(core, index, &material);
    snw_get_shading(&material, &shading);
    for (int part = 0; part < 4; part++)
        shading.tint[part] = (uint8_t)(shading.tint[part] * (own->tint[part] + 1) >> 8);
    /* The RDP's sums wrap soon after white, so a flash takes the place of as much colour. */
    for (int part = 0; part < 3; part++) {
        const int flash = own->flash[part], left = 256 - flash;
        shading.tint[part] = (uint8_t)(shading.tint[part] * left >> 8);
        shading.glow[part] = (uint8_t)((shading.glow[part] * left >> 8) + flash);
    }
    set_combiner(&material, shading.tint, shading.glow);
    if (own->tint[3] < 255) {
        rdpq_mode_blender(RDPQ_BLENDER_MULTIPLY);
        rdpq_mode_alphacompare((shading.least_alpha * own->tint[3] + 254) / 255);
    }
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
    int16_t *strips;
};

struct snw_t3d_piece {
    bool is_hidden;
    paint paint;
};

/* tiny3d puts a strip's indices into the end of its vertex cache, from a multiple of 8 bytes. */
enum { INDICES_TO_A_CORNER = 18, INDEX_ALIGNMENT = 4, LEAST_INDICES = 32, RESTART = 0x8000 };

/* Reads the batch's triangles from `*next` on as strips, until `most` indices are used. Gives their
 * number. With a NULL `indices` it only counts. */
static int read_strips(const snw_batch *batch, int *next, int most, int16_t *indices) {
    int count = 0;
    for (bool is_odd = false; *next < batch->triangle_count; ++*next, is_odd = !is_odd) {
        const uint8_t *own = batch->triangles + 3 * *next;
        /* Every other triangle of a strip is turned over. */
        const bool goes_on = count > 0 && (is_odd ? own[0] == own[-1] && own[1] == own[-2]
                                                  : own[0] == own[-3] && own[1] == own[-1]);
        const int added = goes_on ? 1 : 3;
        if (count + added > most) break;
        for (int at = 0; indices && at < added; at++) indices[count + at] = own[3 - added + at];
        if (indices && !goes_on && count > 0) indices[count] = (int16_t)(own[0] | RESTART);
        count += added;
        is_odd &= goes_on;
    }
    return count;
}

/* 0 if the batch's corners leave too little room for strips. */
static int most_indices(const snw_batch *batch) {
    const int room = (T3D_VERTEX_CACHE_SIZE - batch->corner_count) * INDICES_TO_A_CORNER;
    return room < LEAST_INDICES ? 0 : room - INDEX_ALIGNMENT;
}

static int aligned(int indices) { return (indices + INDEX_ALIGNMENT - 1) & -INDEX_ALIGNMENT; }

static size_t strip_bytes(const snw_model *core) {
    int indices = 0;
    for (int at = 0; at < core->batch_count; at++) {
        snw_batch batch;
        snw_get_batch(core, at, &batch);
        for (int next = 0; most_indices(&batch) > 0 && next < batch.triangle_count;)
            indices += aligned(read_strips(&batch, &next, most_indices(&batch), NULL));
    }
    return (size_t)indices * sizeof(int16_t);
}

/* Its strips go to `indices`. Gives their end. */
static int16_t *draw_batch(const snw_batch *batch, int16_t *indices) {
    void *offset = (void *)(uintptr_t)(batch->first_corner * CORNER_BYTES);
    t3d_vert_load(t3d_segment_address(SNW_T3D_SEGMENT, offset), 0, batch->corner_count);
    for (int next = 0; next < batch->triangle_count;) {
        if (most_indices(batch) > 0) {
            const int count = read_strips(batch, &next, most_indices(batch), indices);
            t3d_indexbuffer_convert(indices, count);
            t3d_tri_draw_strip(indices, count);
            indices += aligned(count);
        } else {
            const uint8_t *corner = batch->triangles + 3 * next++;
            t3d_tri_draw(corner[0], corner[1], corner[2]);
        }
    }
    t3d_tri_sync();
    return indices;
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
    int16_t *indices = lists->strips = allocate(strip_bytes(core));
    for (int at = 0; at < core->batch_count;) {
        snw_get_batch(core, at, &batch);
        run *own = lists->runs + lists->run_count++;
        *own = (run){batch.material, batch.piece, NULL};
        rspq_block_begin();
        for (; at < core->batch_count; at++) {
            snw_get_batch(core, at, &batch);
            if (batch.material != own->material || batch.piece != own->piece) break;
            if (is_visible(core, &batch)) indices = draw_batch(&batch, indices);
        }
        own->triangles = rspq_block_end();
    }
    data_cache_hit_writeback(lists->strips, (size_t)(indices - lists->strips) * sizeof *indices);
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
    free(lists->strips);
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

/* The RSP's queue is in order, so it has drawn a buffer before it fills that again. What the CPU
 * writes must wait for the RSP: jobs, or else the vertices themselves. */
void snw_t3d_create_pool(snw_t3d_pool *pool, const snw_t3d_model *model, int group, int skins) {
    assertf(model->file, "sinew: the model is not loaded");
    assertf(group > 0 && skins >= group, "sinew: a pool needs a group, and as many skins");
    const int buffers = model->on_rsp ? group : skins;
    const size_t bytes = vertex_bytes(model);
    *pool = (snw_t3d_pool){.model = model,
                           .buffers = allocate(buffers * bytes),
                           .group = group,
                           .buffer_count = buffers,
                           .job_count = skins};
    if (model->on_rsp) pool->jobs = allocate(skins * snw_rsp_job_bytes(model->plan));
    snw_start_tiny3d(&model->core, pool->buffers);
    for (int at = 1; at < buffers; at++) memcpy(pool->buffers + at * bytes, pool->buffers, bytes);
    data_cache_hit_writeback_invalidate(pool->buffers, buffers * bytes);
}

void snw_t3d_destroy_pool(snw_t3d_pool *pool) {
    if (pool->buffers) rspq_wait();
    free(pool->buffers);
    free(pool->jobs);
    *pool = (snw_t3d_pool){0};
}

/* Into the pool's next buffer. */
static const T3DVertPacked *skin(snw_t3d_pool *pool, const snw_matrix *matrices) {
    const snw_t3d_model *model = pool->model;
    uint8_t *buffer = pool->buffers + pool->next_buffer * vertex_bytes(model);
    pool->next_buffer = (pool->next_buffer + 1) % pool->buffer_count;
    if (!model->on_rsp) {
        snw_skin_tiny3d(&model->core, model->plan, matrices, model->scale, buffer);
        data_cache_hit_writeback(buffer, vertex_bytes(model));
        return (const T3DVertPacked *)buffer;
    }
    uint8_t *job = pool->jobs + pool->next_job * snw_rsp_job_bytes(model->plan);
    pool->next_job = (pool->next_job + 1) % pool->job_count;
    if (!snw_rsp_job(&model->core, model->plan, matrices, model->scale, buffer, job))
        assertf(0, "sinew: this pose is not finite, or reaches far past 16 bits");
    data_cache_hit_writeback(job, snw_rsp_job_bytes(model->plan));
    rspq_write(overlay, SNW_RSP_SKIN, PhysicalAddr(job));
    return (const T3DVertPacked *)buffer;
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
    model->rest_pose = allocate(model->core.node_count * sizeof(snw_joint));
    model->rest_matrices = allocate(model->core.node_count * sizeof(snw_matrix));
    snw_rest(&model->core, model->rest_pose);
    snw_matrices(&model->core, model->rest_pose, model->rest_matrices);
    return NULL;
}

void snw_t3d_unload(snw_t3d_model *model) {
    if (!model->file) return;
    rspq_wait();
    free_lists(&model->core, model->lists);
    free_plan(model);
    free(model->rest_pose);
    free(model->rest_matrices);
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
    assertf(frames >= 0, "sinew: frames must not be negative");
    const size_t nodes = (size_t)model->core.node_count;
    const size_t pieces = (size_t)model->core.piece_count + 1;
    const size_t player_bytes = snw_player_size(&model->core);
    /* All but the pieces are made of floats, so one allocation aligns them. */
    snw_matrix *matrices = allocate(nodes * (sizeof(snw_matrix) + sizeof(snw_joint)) +
                                    player_bytes + pieces * sizeof(struct snw_t3d_piece));
    snw_joint *pose = (snw_joint *)(matrices + nodes);
    uint8_t *player = (uint8_t *)(pose + nodes);
    *character = (snw_t3d_character){.model = model,
                                     .pose = pose,
                                     .matrices = matrices,
                                     .pieces = (struct snw_t3d_piece *)(player + player_bytes)};
    snw_start_player(&character->player, &model->core, player);
    for (size_t at = 0; at < pieces; at++)
        character->pieces[at] = (struct snw_t3d_piece){.paint = unpainted};
    memcpy(character->pose, model->rest_pose, nodes * sizeof(snw_joint));
    memcpy(character->matrices, model->rest_matrices, nodes * sizeof(snw_matrix));
    if (frames > 0) snw_t3d_create_pool(&character->own, model, 1, frames);
}

void snw_t3d_destroy(snw_t3d_character *character) {
    snw_t3d_destroy_pool(&character->own);
    free(character->matrices);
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
    memcpy(piece_of(character, piece)->paint.tint, (uint8_t[3]){tint.r, tint.g, tint.b}, 3);
}

void snw_t3d_fade(snw_t3d_character *character, uint8_t alpha) {
    for (int at = 0; at <= character->model->core.piece_count; at++)
        character->pieces[at].paint.tint[3] = alpha;
}

void snw_t3d_flash(snw_t3d_character *character, color_t flash) {
    for (int at = 0; at <= character->model->core.piece_count; at++)
        memcpy(character->pieces[at].paint.flash, (uint8_t[3]){flash.r, flash.g, flash.b}, 3);
}

/* ---- Drawing. */

/* What the RDP was last given, so that it is not given that again. */
typedef struct {
    int material, texture;
    paint paint;
} state;

static const state unknown = {.material = -1};

static bool shows(const snw_t3d_character *character, const run *own) {
    const struct snw_t3d_piece *piece = character->pieces + (own->piece + 1);
    return !piece->is_hidden && piece->paint.tint[3] > 0;
}

/* Sets up a run's material as this character has it. Gives false if it does not show the run. */
static bool prepare(const snw_t3d_character *character, const run *own, state *last) {
    const snw_model *core = &character->model->core;
    const struct snw_t3d_lists *lists = character->model->lists;
    const struct snw_t3d_piece *piece = character->pieces + (own->piece + 1);
    if (!shows(character, own)) return false;
    const int texture = snw_posed_texture(core, character->pose, own->material);
    const bool is_new = own->material != last->material;
    const upload *shown = find_upload(lists, own->material, texture);
    if (shown && (is_new || texture != last->texture)) rspq_block_run(shown->list);
    /* Only the material's own list undoes a fade's blender. */
    if (is_new || (last->paint.tint[3] < 255 && piece->paint.tint[3] == 255)) {
        rspq_block_run(lists->materials[own->material]);
        last->paint = unpainted;
    }
    if (memcmp(&piece->paint, &last->paint, sizeof(paint)) != 0)
        use_paint(core, own->material, &piece->paint);
    *last = (state){own->material, texture, piece->paint};
    return true;
}

static void end_drawing(void) {
    t3d_state_set_vertex_fx(T3D_VERTEX_FX_NONE, 0, 0);
    rdpq_mode_pop();
}

const T3DVertPacked *snw_t3d_skin(snw_t3d_character *character) {
    assertf(character->own.buffers, "sinew: with no frames, only snw_t3d_draw_crowd draws it");
    if (!character->vertices) character->vertices = skin(&character->own, character->matrices);
    return character->vertices;
}

void snw_t3d_draw(snw_t3d_character *character) { snw_t3d_draw_with(character, NULL, NULL); }

void snw_t3d_draw_with(snw_t3d_character *character, snw_t3d_override *override, void *user) {
    const struct snw_t3d_lists *lists = character->model->lists;
    state last = unknown;
    t3d_segment_set(SNW_T3D_SEGMENT, (void *)snw_t3d_skin(character));
    rdpq_mode_push();
    for (const run *at = lists->runs; at < lists->runs + lists->run_count; at++) {
        if (!prepare(character, at, &last)) continue;
        if (override) {
            override(at->material, at->piece < 0 ? SNW_T3D_REST : at->piece, user);
            last = unknown;
        }
        rspq_block_run(at->triangles);
    }
    end_drawing();
}

void snw_t3d_draw_shape(snw_t3d_character *character) {
    const struct snw_t3d_lists *lists = character->model->lists;
    t3d_segment_set(SNW_T3D_SEGMENT, (void *)snw_t3d_skin(character));
    for (const run *at = lists->runs; at < lists->runs + lists->run_count; at++)
        if (shows(character, at)) rspq_block_run(at->triangles);
}

static bool is_faded(const snw_t3d_character *character) {
    return character->pieces[0].paint.tint[3] < 255;
}

/* Skins as many as the pool has room for, and draws those. Gives how many they were. */
static int draw_group(snw_t3d_pool *pool, const snw_t3d_placed *all, int count, state *last) {
    const struct snw_t3d_lists *lists = pool->model->lists;
    const T3DVertPacked *vertices[count];
    int taken = 0;
    for (int skins = 0; taken < count; taken++) {
        const snw_t3d_character *character = all[taken].character;
        assertf(character->model == pool->model, "sinew: the pool is for another model");
        const bool is_again = taken > 0 && character == all[taken - 1].character;
        if (!is_again && skins++ == pool->group) break;
        /* A faded one writes depths too, so it goes alone, and in its turn. */
        if (taken > 0 && (is_faded(character) || is_faded(all[0].character))) break;
        vertices[taken] = is_again ? vertices[taken - 1] : skin(pool, character->matrices);
    }
    for (const run *own = lists->runs; own < lists->runs + lists->run_count; own++) {
        for (int at = 0; at < taken; at++) {
            if (!prepare(all[at].character, own, last)) continue;
            t3d_matrix_set(all[at].matrix, true);
            t3d_segment_set(SNW_T3D_SEGMENT, (void *)vertices[at]);
            rspq_block_run(own->triangles);
        }
    }
    return taken;
}

void snw_t3d_draw_crowd(snw_t3d_pool *pool, const snw_t3d_placed *all, int count) {
    state last = unknown;
    rdpq_mode_push();
    t3d_matrix_push_pos(1);
    for (int at = 0; at < count;) at += draw_group(pool, all + at, count - at, &last);
    t3d_matrix_pop(1);
    end_drawing();
}

/* ---- Nodes. */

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
