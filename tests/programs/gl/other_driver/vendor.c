/* An EGL vendor library that makes the machine's driver choose as another might: other names, other locations for uniforms and
 * attributes, and blocks in the opposite order. It lies under libglvnd, so it is under a capture layer too. It serves only
 * programs that give no uniform a location in their shaders. */
#include "verdict.h"
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <glvnd/libeglabi.h>

enum { SKIPPED_NAMES = 3, LOCATION_SHIFT = 21, LAST_ATTRIBUTE = 15 };

static void *(*driver_function)(const char *name);
#define REAL(name) ((__typeof__(name) *)driver_function(#name))

#define GENERATED(X) X(Textures) X(Buffers) X(Framebuffers) X(Renderbuffers) X(VertexArrays) X(Samplers) X(Queries) \
    X(TransformFeedbacks) X(ProgramPipelines)

/* The skipped names are never used, and never given again. */
#define DEFINE_GENERATOR(kind) static void other_glGen##kind(GLsizei count, GLuint *names) { \
    if (count > 0) REAL(glGen##kind)(SKIPPED_NAMES, (GLuint[SKIPPED_NAMES]){0}); \
    REAL(glGen##kind)(count, names); }
GENERATED(DEFINE_GENERATOR)

static GLuint other_glGenLists(GLsizei count) { return REAL(glGenLists)(SKIPPED_NAMES), REAL(glGenLists)(count); }
static GLuint other_glCreateProgram(void) { return REAL(glCreateProgram)(), REAL(glCreateProgram)(); }

static GLint shown(GLint location) { return location < 0 ? location : location + LOCATION_SHIFT; }
static GLint real(GLint location) { return location < 0 ? location : location < LOCATION_SHIFT ? 100000 : location - LOCATION_SHIFT; }

static GLint other_glGetUniformLocation(GLuint program, const char *name) { return shown(REAL(glGetUniformLocation)(program, name)); }

static GLint other_glGetProgramResourceLocation(GLuint program, GLenum interface, const char *name) {
    GLint location = REAL(glGetProgramResourceLocation)(program, interface, name);
    return interface == GL_UNIFORM ? shown(location) : location;
}

/* Every argument of these functions travels in a register, so one shape passes them all on. */
typedef void AnyUniform(long, long, long, long, long, long, double, double, double, double);
#define ANY_ARGUMENTS long a, long b, long c, long d, long e, long f, double x, double y, double z, double w
#define LOCATION_FIRST(name) static void other_##name(ANY_ARGUMENTS) { ((AnyUniform *)driver_function(#name))(real(a), b, c, d, e, f, x, y, z, w); }
#define LOCATION_SECOND(name) static void other_##name(ANY_ARGUMENTS) { ((AnyUniform *)driver_function(#name))(a, real(b), c, d, e, f, x, y, z, w); }
#define SIZES(X, name, type) X(name##1##type) X(name##2##type) X(name##3##type) X(name##4##type)
#define SETTERS(X, name) SIZES(X, name, f) SIZES(X, name, i) SIZES(X, name, ui) SIZES(X, name, fv) SIZES(X, name, iv) \
    SIZES(X, name, uiv) X(name##Matrix2fv) X(name##Matrix3fv) X(name##Matrix4fv)
#define GETTERS(X) X(glGetUniformfv) X(glGetUniformiv) X(glGetUniformuiv) X(glGetnUniformfv) X(glGetnUniformiv) X(glGetnUniformuiv)
SETTERS(LOCATION_FIRST, glUniform)
SETTERS(LOCATION_SECOND, glProgramUniform)
GETTERS(LOCATION_SECOND)

/* Its own inverse. */
static GLuint block(GLuint program, GLuint index) {
    GLint count = 0;
    REAL(glGetProgramiv)(program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    return index < (GLuint)count ? count - 1 - index : index;
}

static GLuint resource(GLuint program, GLenum interface, GLuint index) { return interface == GL_UNIFORM_BLOCK ? block(program, index) : index; }

static GLuint other_glGetUniformBlockIndex(GLuint program, const char *name) { return block(program, REAL(glGetUniformBlockIndex)(program, name)); }

#define BLOCK_SECOND(name) static void other_##name(ANY_ARGUMENTS) { ((AnyUniform *)driver_function(#name))(a, block(a, b), c, d, e, f, x, y, z, w); }
#define BLOCK_USERS(X) X(glUniformBlockBinding) X(glGetActiveUniformBlockName) X(glGetActiveUniformBlockiv)
BLOCK_USERS(BLOCK_SECOND)

static void other_glGetActiveUniformsiv(GLuint program, GLsizei count, const GLuint *indices, GLenum property, GLint *values) {
    REAL(glGetActiveUniformsiv)(program, count, indices, property, values);
    for (int i = 0; i < count && property == GL_UNIFORM_BLOCK_INDEX; i++) values[i] = block(program, values[i]);
}

static GLuint other_glGetProgramResourceIndex(GLuint program, GLenum interface, const char *name) {
    return resource(program, interface, REAL(glGetProgramResourceIndex)(program, interface, name));
}

static void other_glGetProgramResourceName(GLuint program, GLenum interface, GLuint index, GLsizei room, GLsizei *length, char *name) {
    REAL(glGetProgramResourceName)(program, interface, resource(program, interface, index), room, length, name);
}

static void other_glGetProgramResourceiv(GLuint program, GLenum interface, GLuint index, GLsizei count, const GLenum *properties,
                                         GLsizei room, GLsizei *length, GLint *values) {
    REAL(glGetProgramResourceiv)(program, interface, resource(program, interface, index), count, properties, room, length, values);
    for (int i = 0; i < count && i < room && interface == GL_UNIFORM; i++) {
        if (properties[i] == GL_LOCATION) values[i] = shown(values[i]);
        if (properties[i] == GL_BLOCK_INDEX) values[i] = block(program, values[i]);
    }
}

static char is_placed[1024];

static void other_glBindAttribLocation(GLuint program, GLuint location, const char *name) {
    is_placed[program % sizeof is_placed] = 1;
    REAL(glBindAttribLocation)(program, location, name);
}

/* Attributes that neither the shader nor its program places count down from the last, all but the one at 0, which old contexts need. */
static void other_glLinkProgram(GLuint program) {
    GLint count = 0;
    REAL(glLinkProgram)(program);
    if (!is_placed[program % sizeof is_placed]) REAL(glGetProgramiv)(program, GL_ACTIVE_ATTRIBUTES, &count);
    for (int i = 0; i < count; i++) {
        char name[256];
        REAL(glGetActiveAttrib)(program, i, sizeof name, NULL, &(GLint){0}, &(GLenum){0}, name);
        GLint location = REAL(glGetAttribLocation)(program, name);
        if (location >= 0) REAL(glBindAttribLocation)(program, location ? LAST_ATTRIBUTE + 1 - location : 0, name);
    }
    if (count) REAL(glLinkProgram)(program);
}

static void *other_function(const char *wanted) {
#define OFFER(name) if (!strcmp(wanted, #name)) return (void *)other_##name;
#define OFFER_GENERATOR(kind) OFFER(glGen##kind)
    GENERATED(OFFER_GENERATOR) SETTERS(OFFER, glUniform) SETTERS(OFFER, glProgramUniform) GETTERS(OFFER) BLOCK_USERS(OFFER)
    OFFER(glGenLists) OFFER(glCreateProgram) OFFER(glBindAttribLocation) OFFER(glLinkProgram) OFFER(glGetUniformLocation) OFFER(glGetUniformBlockIndex)
    OFFER(glGetActiveUniformsiv) OFFER(glGetProgramResourceLocation) OFFER(glGetProgramResourceIndex)
    OFFER(glGetProgramResourceName) OFFER(glGetProgramResourceiv)
    return driver_function(wanted);
}

EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor, __EGLapiImports *imports) {
    void *driver = dlopen("libEGL_nvidia.so.0", RTLD_NOW) ?: dlopen("libEGL_mesa.so.0", RTLD_NOW);
    __PFNEGLMAINPROC start = driver ? dlsym(driver, __EGL_MAIN_PROTO_NAME) : NULL;
    if (!start || !start(version, exports, vendor, imports)) return EGL_FALSE;
    driver_function = imports->getProcAddress;
    imports->getProcAddress = other_function;
    /* Patched entry points would jump straight to the driver. */
    imports->isPatchSupported = NULL, imports->initiatePatch = NULL;
    return EGL_TRUE;
}
