#include "io/input/foreign_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "io/files.hpp"
#include "io/process.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

std::string convert_netcdf(const DatasetReference& source) {
  return "convert it to netCDF-4 with: " +
         format_command({"nccopy", "-k", "nc4", source.file, converted_name(source.file, ".nc")});
}

/// The paths and the dataset's name are arguments, so that nothing in them can become Python.
std::string convert_with_python(const DatasetReference& source, std::string_view module,
                                std::string_view statements) {
  const std::string script = fmt::format(
      R"(import sys, h5py, {}; old, new, name = sys.argv[1:]; f = h5py.File(new, "x"); {}; f.close())",
      module, statements);
  return "convert it with: " + format_command({"python3", "-c", script, source.file,
                                               converted_name(source.file, ".h5"), source.dataset});
}

/// The copy is laid out and labelled as version 7.3 would be.
std::string convert_matlab(const DatasetReference& source) {
  return "save it with -v7.3, or " +
         convert_with_python(
             source, "scipy.io",
             R"(f[name] = scipy.io.loadmat(old)[name].T; f[name].attrs["MATLAB_class"] = "double")");
}

std::string unpack_zip(const DatasetReference& source) {
  return "name one of the files in it, which in NumPy's .npz are a .npy for each array; unpack it with: " +
         format_command({"python3", "-m", "zipfile", "-e", source.file, converted_name(source.file, "")});
}

std::string unpack_gzip(const DatasetReference& source) {
  const fs::path inner = fs::path(source.file).replace_extension();
  const fs::path unpacked = converted_name(inner, inner.has_extension() ? inner.extension().string() : ".h5");
  return fmt::format("unpack it with: {} > {}", format_command({"gzip", "-dc", source.file}),
                     format_command({unpacked}));
}

std::string fetch_again(const DatasetReference& /*source*/) { return "fetch the data that it stands for"; }

std::string use_known_format(const DatasetReference& /*source*/) {
  return "a field must be in HDF5, netCDF-4, .npy or TIFF";
}

struct ForeignFormat {
  std::string_view signature;
  std::string_view description;
  std::string (*advice)(const DatasetReference&);
};

constexpr std::array foreign_formats{
    ForeignFormat{"CDF\x01", "a netCDF classic (netCDF-3) file", convert_netcdf},
    ForeignFormat{"CDF\x02", "a netCDF 64-bit offset (netCDF-3) file", convert_netcdf},
    ForeignFormat{"CDF\x05", "a netCDF 64-bit data (CDF5) file", convert_netcdf},
    ForeignFormat{"MATLAB 5.0", "a MATLAB v5 file, as -v6 and -v7 write", convert_matlab},
    ForeignFormat{"PK\x03\x04", "a zip archive", unpack_zip},
    ForeignFormat{"\x1F\x8B", "compressed with gzip", unpack_gzip},
    ForeignFormat{"\x0E\x03\x13\x01", "an HDF4 file", use_known_format},
    ForeignFormat{"GRIB", "a GRIB file", use_known_format},
    ForeignFormat{"\x89PNG", "a PNG image", use_known_format},
    ForeignFormat{"# vtk", "a VTK file", use_known_format},
    ForeignFormat{"version https://git-lfs", "a Git LFS pointer", fetch_again},
    ForeignFormat{"<!DOCTYPE html", "a web page", fetch_again},
};

}  // namespace

void refuse_foreign_file(const DatasetReference& source) {
  const std::string path = source.file.string();
  if (std::error_code ignored; fs::is_directory(source.file, ignored))
    throw Error(fmt::format("'{}' is a folder; {}", path, use_known_format(source)));
  const std::string start = read_file(source.file, 64);
  if (start.empty()) throw Error(fmt::format("'{}' is empty", path));
  for (const ForeignFormat& format : foreign_formats) {
    if (start.starts_with(format.signature))
      throw Error(fmt::format("'{}' is {}; {}", path, format.description, format.advice(source)));
  }
  throw Error(fmt::format("'{}' has the signature of no known format; {}", path, use_known_format(source)));
}

fs::path converted_name(const fs::path& file, const std::string& extension) {
  const std::string stem = (file.parent_path() / file.stem()).string() + "-converted";
  fs::path name = stem + extension;
  std::error_code ignored;
  for (int number = 2; fs::exists(name, ignored); ++number)
    name = fmt::format("{}-{}{}", stem, number, extension);
  return name;
}

}  // namespace halocline
