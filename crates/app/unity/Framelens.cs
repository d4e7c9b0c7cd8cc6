// SPDX-License-Identifier: MIT OR Apache-2.0

// Unity's builds for other systems must not name libdl at all. Outside Unity, its absence is found at run time.
#if UNITY_EDITOR_LINUX || (UNITY_STANDALONE_LINUX && !UNITY_EDITOR) || !UNITY_5_3_OR_NEWER
#define FRAMELENS_LOOK_FOR_TOOL
#endif

using System;
using System.Runtime.InteropServices;

namespace Framelens
{
    /// <summary>
    /// Lets a program say which of its GPU work to capture. It drives whichever tool is already in the process,
    /// framelens or RenderDoc, and never loads one. With no tool, and on systems other than Linux, it does nothing.
    /// </summary>
    public static class GPUCapture
    {
        /// <summary>Whether a tool is in the process.</summary>
        public static bool IsAttached()
        {
            return Table() != IntPtr.Zero;
        }

        /// <summary>Begins a capture. Call it after the graphics device has been created.</summary>
        public static void BeginGPUCapture()
        {
            if (IsAttached()) Slot<Begin>(BeginSlot)(IntPtr.Zero, IntPtr.Zero);
        }

        /// <summary>Ends the capture, and says whether the tool made one.</summary>
        public static bool EndGPUCapture()
        {
            return IsAttached() && Slot<End>(EndSlot)(IntPtr.Zero, IntPtr.Zero) == 1;
        }

        // From version 1.0.0 of RenderDoc's in-application API. A null device or window stands for any.
        const int BeginSlot = 19, EndSlot = 21;
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate void Begin(IntPtr device, IntPtr window);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate uint End(IntPtr device, IntPtr window);

        static readonly object tableLock = new object();
        static IntPtr table;

        static T Slot<T>(int index)
        {
            return Marshal.GetDelegateForFunctionPointer<T>(Marshal.ReadIntPtr(Table(), index * IntPtr.Size));
        }

        static IntPtr Table()
        {
            lock (tableLock)
            {
                // Absence is not remembered: a tool may arrive later, as a layer.
                if (table == IntPtr.Zero) table = FindTable();
                return table;
            }
        }

#if FRAMELENS_LOOK_FOR_TOOL
        const int RTLD_NOW = 2, RTLD_NOLOAD = 4;
        [DllImport("libdl.so.2")] static extern IntPtr dlopen(string name, int flags);
        [DllImport("libdl.so.2")] static extern IntPtr dlsym(IntPtr library, string name);
        [DllImport("libdl.so.2")] static extern int dlclose(IntPtr library);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)] delegate int GetApi(int version, out IntPtr table);

        static bool lacksLibdl;

        static IntPtr FindTable()
        {
            IntPtr library = IntPtr.Zero, found;
            try
            {
                if (!lacksLibdl) library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
            }
            catch (TypeLoadException) // Both a missing library and a missing function are of this kind.
            {
                lacksLibdl = true;
            }
            if (library == IntPtr.Zero) return IntPtr.Zero;
            IntPtr symbol = dlsym(library, "RENDERDOC_GetAPI");
            // A library that answers stays open, so that the table stays valid.
            if (symbol != IntPtr.Zero && Marshal.GetDelegateForFunctionPointer<GetApi>(symbol)(10000, out found) == 1)
                return found;
            dlclose(library);
            return IntPtr.Zero;
        }
#else
        static IntPtr FindTable()
        {
            return IntPtr.Zero;
        }
#endif
    }
}
